package scaffold

import (
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	utf "golang.org/x/text/encoding/unicode"

	"github.com/reframe/reframe/internal/testenv"
	"github.com/reframe/reframe/internal/workbooks"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// xaml makes a workflow's file of a line "+ name=In(type) ..." and the activities below it. Other text is left.
func xaml(text string) string {
	first, body, _ := strings.Cut(text, "\n")
	if !strings.HasPrefix(first, "+") {
		return text
	}
	members := ""
	for _, argument := range strings.Fields(first[1:]) {
		name, t, _ := strings.Cut(argument, "=")
		members += fmt.Sprintf(`<x:Property Name="%s" Type="%s"/>`, name, strings.Replace(t, "(", "Argument(", 1))
	}
	return `<Activity xmlns="urn:a" xmlns:ui="urn:ui" xmlns:x="http://schemas.microsoft.com/winfx/2006/xaml">` +
		"<x:Members>" + members + "</x:Members>" + body + "</Activity>"
}

type folder map[string]string

func payer(t testing.TB) folder {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "payer.txtar"))
	require.NoError(t, err)
	f := folder{}
	for _, file := range archive.Files {
		f[file.Name] = string(file.Data)
	}
	return f
}

func (f folder) write(t testing.TB) string {
	dir, contents := filepath.Join(t.TempDir(), "project"), map[string][]byte{}
	for name, text := range f {
		contents[name] = []byte(xaml(text))
	}
	require.NoError(t, os.Mkdir(dir, 0o700))
	require.NoError(t, save(dir, contents))
	return dir
}

// imported returns the new bot's folder, and its files.
func imported(t testing.TB, from, lang string) (string, folder) {
	dir := filepath.Join(t.TempDir(), "payer")
	_, err := Project{Dir: dir, Lang: lang, From: from}.Write()
	require.NoError(t, err)
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	f := folder{}
	for _, e := range entries {
		text, err := os.ReadFile(filepath.Join(dir, e.Name()))
		require.NoError(t, err)
		f[e.Name()] = string(text)
	}
	return dir, f
}

// assertHas does not count the margins of comments, nor how far fields are set apart.
func assertHas(t *testing.T, text string, wanted ...string) {
	t.Helper()
	outline := strings.NewReplacer("\t// | ", "", "    # | ", "").Replace(text)
	for _, want := range wanted {
		if !strings.Contains(outline, want) && !strings.Contains(strings.Join(strings.Fields(outline), " "), want) {
			t.Errorf("there is no\n%s\nin\n%s", want, outline)
		}
	}
}

func TestImportWritesTheBot(t *testing.T) {
	project := payer(t)
	_, got := imported(t, project.write(t), "go")
	assert.Equal(t, project["Data/Config.json"], got["Config.json"])
	assert.NotContains(t, got, "Config.xlsx")
	assertHas(t, got["main.go"],
		"type Row struct { VendorNo string `col:\"Vendor No,optional\"` Amount decimal.Decimal `col:\"Amount\"` }",
		"Limit decimal.Decimal `col:\"Limit\"` Dry bool `col:\"Dry\"` Clerk string `col:\"Clerk\"` }",
		`Open: r.open, Steps: []framework.Step{ {Name: "beforeRoute", Run: r.stepBeforeRoute}, {Name: "route", Run: `+
			`r.stepRoute}, `+
			`{Name: "pay", Run: r.stepPay}, // if it must not repeat, add Once: true {Name: "finish"`)
	assertHas(t, got["steps.go"], `if not (CBool(in_Config("Dry"))):
  call pay(in_Item: in_TransactionItem, out_Receipt -> receipt)
	return unfinished("stepPay")`, "Later steps use receipt:", `disabled:
  throw New BusinessRuleException(in_Config("Old"))`)
	assertHas(t, got["workflows.go"], "inItem Row, ioCount *int) (outReceipt string, err error)",
		`in the application "https://erp.example.com/pay":
  type in_Item.SpecificContent["Vendor No"] into <webctrl id='vendor' />
  click 'Submit' (a/b in the object repository)
  Stamp 'Stamp it' (Colour: "red", Twice: False)`, `part 1:
  if kind is "void":
    go to part 2
  else:
    if late:
      go to part 2
    else:
      wait 00:00:01
      go to part 1
part 2:
  throw New BusinessRuleException("No")
disabled, since no arrow leads here:
  show a person "lost"`, "parts []decimal.Decimal, unit string", "(ok bool, total decimal.Decimal, err error)",
		`call login(in_Credential: in_Config("Login"), in_Code: ****)`)
}

func TestImportWritesTheChecklist(t *testing.T) {
	project := payer(t)
	_, got := imported(t, project.write(t), "python")
	list := got["MIGRATION.md"]
	for name := range project {
		if strings.HasSuffix(name, ".xaml") || strings.HasSuffix(name, ".cs") {
			assert.Contains(t, list, "\n| `"+name+"` | ")
		}
	}
	assertHas(t, list,
		"They come from the queue `Invoices EU`",
		"`Encoding` is also a key of reframe's", "take them out of `Settings`: `Clerk`\n",
		"commit the file: `SmtpPassword`",
		"Unused by any workflow: `Encoding`, `Spare`, `SmtpPassword`, `Url`\n", "add `BotName`",
		"```sh\nreframe queue create NAME_1 --max-retries 1\nreframe queue create \"Invoices EU\" --max-retries 1\n"+
			"reframe assets set ErpUrl VALUE --folder Finance\nreframe assets set ErpLogin --username USER "+
			"--password-stdin\n```",
		"The step `route`\n", "`pay` is a **candidate for Once**:\n  - `Erp/Pay.xaml`: a click on Submit",
		"| `Framework/Work.xaml` | `CDec(in_TransactionItem.SpecificContent(\"Amount\")) > "+
			"CDec(in_Config(\"Limit\"))` | `\"Too much\"` |",
		"| `Route.xaml` | `kind is \"void\" or not (kind is \"void\") and late` | `\"No\"` |",
		"```text\nstate '초기화':\n  if Config Is Nothing:\n    call fill()\n```",
		"the template's InitAllSettings, ShouldStop,",
		"| `Framework/GetTransactionData.xaml` | Replaced", "| `Framework/KillAllProcesses.xaml` | No hook",
		"| `Tests/PayTest.xaml` | A test case", "`smtplib`", "| `Acme.Own` | None is known",
		"`Cut.xaml`: It was not read: it is damaged", "Gone.xaml, which is missing",
		"Outside.xaml, which is not a path inside",
		"Route.xaml, which is not a path inside", "which leads back to it", "at run time which workflow",
		"properties: Stamp.")
	assert.NotContains(t, list, "Old", "a disabled activity needs no key, and throws nothing")
}

func TestImportMasksPasswords(t *testing.T) {
	for _, lang := range []string{"go", "python"} {
		_, got := imported(t, payer(t).write(t), lang)
		for name, text := range got {
			if name != "Config.json" && name != "go.sum" {
				assert.NotRegexp(t, `-secret-|4711`, text, name)
			}
		}
		assertHas(t, got["MIGRATION.md"], "`Erp/Login.xaml`: the default of dbPassword",
			"`Framework/Work.xaml`: Password in SendMail",
			"`Framework/InitAllApplications.xaml`: what NTypeInto types")
	}
}

func TestImportReadsFilesAsTheyAreSaved(t *testing.T) {
	_, want := imported(t, payer(t).write(t), "python")
	for name, encode := range map[string]func(string) (string, error){
		"mark":   utf.UTF8BOM.NewEncoder().String,
		"UTF-16": utf.UTF16(utf.BigEndian, utf.UseBOM).NewEncoder().String,
	} {
		project := folder{}
		for file, text := range payer(t) {
			if strings.HasSuffix(file, ".xaml") {
				text = `<?xml version="1.0" encoding="utf-16"?>` + xaml(text)
			}
			encoded, err := encode(text)
			require.NoError(t, err)
			project["src/"+file] = encoded
		}
		_, got := imported(t, project.write(t), "python")
		assert.Equal(t, want["bot.py"], got["bot.py"], name)
	}
}

func TestImportCopiesTheWorkbookAndNamesItsFaults(t *testing.T) {
	project := payer(t)
	delete(project, "Data/Config.json")
	dir := project.write(t)
	book := filepath.Join(dir, "config.XLSX")
	require.NoError(t, workbooks.WriteSheet(book, "Settings", []string{"Name", "Value"}, [][]any{{"Limit", 5},
		{"HeaderRow", "top"}}))
	want, err := os.ReadFile(book)
	require.NoError(t, err)
	_, got := imported(t, dir, "go")
	assert.Equal(t, string(want), got["Config.xlsx"])
	assertHas(t, got["MIGRATION.md"], "mended: Config.xlsx, sheet Settings, cell B3: HeaderRow",
		"`HeaderRow` is also a key")
}

func TestImportReadsNothingOutside(t *testing.T) {
	outside := folder{"Far.xaml": "+\n<ui:LogMessage Message='far away'/>", "Config.json": `{"far away": 1}`}.write(t)
	project := payer(t)
	delete(project, "Data/Config.json")
	dir := project.write(t)
	for link, target := range map[string]string{"Far.xaml": "Far.xaml", "Config.json": "Config.json", "Shared": "."} {
		if err := os.Symlink(filepath.Join(outside, target), filepath.Join(dir, link)); err != nil {
			t.Skip("this user may not make links")
		}
	}
	_, got := imported(t, dir, "python")
	for name, text := range got {
		assert.NotContains(t, text, "far away", name)
	}
	assertHas(t, got["MIGRATION.md"], "`Far.xaml`: It was not read: it is a link", "Config.json was not read",
		`"Shared" is not followed`)
}

func TestImportOfOtherFolders(t *testing.T) {
	deep := "+\n" + strings.Repeat("<Sequence>", 3000) + strings.Repeat("</Sequence>", 3000)
	for want, project := range map[string]folder{
		"This is no UiPath project":       {},
		"This is no REFramework project":  {"project.json": "{}", "Main.xaml": "+\n<Sequence/>"},
		"project.json was not understood": {"project.json": "{"},
		"limit of 2000 elements":          {"Main.xaml": deep},
	} {
		_, got := imported(t, project.write(t), "python")
		assertHas(t, got["MIGRATION.md"], want)
		assert.Regexp(t, `@bot.step\(name="\w+"\)\ndef .*\n(    # .*\n)+    raise unfinished`, got["bot.py"], want)
		assert.Contains(t, got, "Config.xlsx")
	}
	for want, from := range map[string]string{
		"cannot be opened":     filepath.Join(t.TempDir(), "none"),
		`name one of "a", "b"`: folder{"a/project.json": "{}", "b/project.json": "{}"}.write(t),
	} {
		dir := filepath.Join(t.TempDir(), "payer")
		_, err := Project{Dir: dir, Lang: "python", From: from}.Write()
		assert.ErrorContains(t, err, want)
		assert.NoDirExists(t, dir)
	}
}

// awkward is payer with names and text that are trouble for code. Its Process is empty, and it has no hooks.
func awkward(t *testing.T) folder {
	text := "*/ \"\"\" ''' ``` \\\n//go:build x\n// +build x\n# type: int\r# -*- coding: rot13 " +
		"-*-\u2028\u202e\u0085 %s | " +
		strings.Repeat("# type: ", 40) + strings.Repeat("가", 120)
	var escaped strings.Builder
	require.NoError(t, xml.EscapeText(&escaped, []byte(text)))
	project := payer(t)
	project["Data/Config.json"] = `{"Limit": 1, "Dry": true, "Login": "a", "class": [1], "a\u0000b": 2}`
	project["Framework/Work.xaml"] = "+ in_TransactionItem=In(ui:QueueItem)\n<Sequence/>"
	project["Framework/InitAllApplications.xaml"] = "+\n<Sequence/>"
	project["Nul.cs"] = "\x00\x1b[2J\ufeff\xff" + text
	reads := ""
	for _, name := range []string{"class", "1st", "금액", "a b", "A.B", "a`b", `a\`, "a,b", "-", "ß", "%", "self",
		strings.Repeat("long ", 40)} {
		reads += fmt.Sprintf(`<ui:LogMessage Message='[row.SpecificContent("%s") + in_Config("%[1]s")]'/>`, name)
	}
	reads += `<ui:LogMessage Message='[CDate(row.SpecificContent("Due")) + CInt(in_Config("N"))]'/>`
	for _, name := range []string{"func", "a/Class", "b/class", "1", "주문 생성", "_", "unfinished", "settings", "Open",
		"stepWork", "str", "ﬁ", "fi", "O"} {
		project[name+".xaml"] = "+ type=In(x:String) Type=Out(s:DateTime) ctx=In(x:TimeSpan) err=Out(sd:DataTable) " +
			"9=In(s:String[]) " +
			"unfinished=InOut(a:B) None=In(s:Exception) l=In(ui:BusinessRuleException) =In(x:Int32) " +
			"값=Out(x:Boolean)\n" +
			fmt.Sprintf(`<Sequence><ui:Odd DisplayName="%s" Text="%[1]s"/><ui:Comment Text="%[1]s"/>%s</Sequence>`,
				&escaped, reads)
	}
	return project
}

func TestImportedBotsCompileAndFailByName(t *testing.T) {
	from := awkward(t).write(t)
	run := func(dir string, argv ...string) (string, error) {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir, cmd.Env = dir, append(cmd.Environ(), "GOPROXY=off", "GOFLAGS=", "REFRAME_STORE=")
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	succeed := func(t *testing.T, dir string, argv ...string) string {
		out, err := run(dir, argv...)
		require.NoError(t, err, out)
		return out
	}
	prepare := func(t *testing.T, lang string) string {
		dir, got := imported(t, from, lang)
		for name, text := range got {
			if !strings.HasPrefix(name, "Config.") {
				isHidden := func(r rune) bool { return !unicode.IsPrint(r) && r != '\n' && r != '\t' }
				assert.Negative(t, strings.IndexFunc(text, isHidden), name)
			}
		}
		require.NoError(t, os.WriteFile(filepath.Join(dir, "in.csv"), []byte("Id,Amount\n1,5\n"), 0o600))
		return dir
	}
	job := []string{"run", "--input", "in.csv", "--key", "Id", "--json"}
	assertFails := func(t *testing.T, dir, name string, argv ...string) {
		out, err := run(dir, argv...)
		require.Error(t, err, out)
		assert.Contains(t, out, name+" is not written yet")
		assert.Regexp(t, `"success":\s*0`, out)
	}
	t.Run("go", func(t *testing.T) {
		testenv.Outside(t, "builds the imported bot")
		dir := prepare(t, "go")
		succeed(t, dir, "go", "vet")
		assertFails(t, dir, "stepWork_2", append([]string{"go", "run", "."}, job...)...)
	})
	t.Run("python", func(t *testing.T) {
		python, dir := testenv.Need(t, "python3", "python"), prepare(t, "python")
		assertFails(t, dir, "step_work_2", append(append([]string{testenv.Build(t, "./cmd/reframe")}, job...), "--",
			python, "bot.py")...)
		succeed(t, dir, testenv.Need(t, "ruff"), "check", "--config", filepath.Join(testenv.Root(t),
			"pyproject.toml"), "bot.py")
		succeed(t, dir, testenv.Need(t, "mypy"), "--strict", "bot.py")
	})
}

// FuzzImport holds that any workflow gives a bot, whose Go can be parsed.
func FuzzImport(f *testing.F) {
	for _, text := range payer(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		imported(t, folder{"Main.xaml": text, "Other.xaml": text, "Code.cs": text, "Config.json": text}.write(t), "go")
	})
}
