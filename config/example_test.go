package config_test

import (
	"fmt"
	"log"
	"time"

	"github.com/shopspring/decimal"

	"github.com/reframe/reframe/config"
)

func ExampleLoad() {
	// A real bot names its Config.xlsx and passes os.Environ().
	cfg, err := config.Load("", config.Overrides{
		Environ: []string{"REFRAME_CONFIG_MAXRETRYNUMBER=1", "REFRAME_CONFIG_RetryInterval=90s"},
		Set:     []string{"MaxRetryNumber=2"},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(cfg.Framework().MaxRetryNumber, cfg.Framework().RetryInterval)
	// Output: 2 1m30s
}

func ExampleConfig_Decode() {
	cfg, err := config.New(map[string]any{"Approval limit": "2500.50", "PageWait": 30})
	if err != nil {
		log.Fatal(err)
	}
	var settings struct {
		ApprovalLimit decimal.Decimal
		Wait          time.Duration `col:"PageWait"`
		DryRun        bool          `col:",optional"`
	}
	if err := cfg.Decode(&settings); err != nil {
		log.Fatal(err)
	}
	fmt.Println(settings.ApprovalLimit, settings.Wait, settings.DryRun)
	// Output: 2500.5 30s false
}

func ExampleConfig_Redact() {
	cfg, err := config.New(map[string]any{"Erp": config.Credential{Username: "robot", Password: "correct horse"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(cfg.Redact("GET /login?user=robot&pw=correct+horse failed"))
	// Output: GET /login?user=robot&pw=**** failed
}
