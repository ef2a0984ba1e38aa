package api

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/reframe/reframe/internal/orchestrator"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/query"
)

// A folder is only a path in the store, so its ID is a hash of the path, and its key holds the ID. Both
// have a form that no tenant's has, which tells a folder that is gone from one that a client brought along.
const (
	firstFolderID   = 1 << 48 // the last is twice that, which JavaScript still reads exactly
	folderKeyPrefix = "72656672-616d-8e00-8000-"
	// topFolder is the path of what is in no folder.
	topFolder = "/"
)

func folderID(path string) int64 {
	sum := sha256.Sum256([]byte(store.FolderKey(path)))
	return firstFolderID + int64(binary.BigEndian.Uint64(sum[:])>>16)
}

func isOwnFolderID(id int64) bool { return id >= firstFolderID && id < 2*firstFolderID }

func folderGUID(id int64) string { return fmt.Sprintf("%s%012x", folderKeyPrefix, id-firstFolderID) }

// folderIDOfKey undoes folderGUID. It gives 0 for any other GUID.
func folderIDOfKey(key uuid.UUID) int64 {
	digits, own := strings.CutPrefix(key.String(), folderKeyPrefix)
	if !own {
		return 0
	}
	n, _ := strconv.ParseInt(digits, 16, 64) // a GUID ends in 12 hexadecimal digits
	return firstFolderID + n
}

// simpleFolder is a SimpleFolderDto.
type simpleFolder struct {
	ID                              int64 `json:"Id"`
	DisplayName, FullyQualifiedName string
}

// folder is a FolderDto.
type folder struct {
	simpleFolder
	Key       string
	ParentID  *int64 `json:"ParentId"`
	ParentKey orchestrator.Text
}

var folderResource = resource{maxTop: maxPage, blank: folder{}, fields: properties(map[kind][]string{
	number: {"Id", "ParentId"}, text: {"DisplayName", "FullyQualifiedName"}, guid: {"Key", "ParentKey"},
})}

// pathParts gives the names in a folder's path, as they are spelt.
func pathParts(path string) []string {
	return strings.FieldsFunc(store.CleanFolder(path), func(r rune) bool { return r == '/' })
}

// wireFolder names a parent only if the caller reaches it.
func (r *request) wireFolder(parts []string) folder {
	id := folderID(strings.Join(parts, "/"))
	shown := folder{simpleFolder: simpleFolder{id, topFolder, topFolder}, Key: folderGUID(id)}
	if len(parts) == 0 {
		return shown
	}
	shown.DisplayName, shown.FullyQualifiedName = parts[len(parts)-1], strings.Join(parts, "/")
	parent := strings.Join(parts[:len(parts)-1], "/")
	if parent != "" && r.caller.Reaches(parent) {
		shown.ParentID, shown.ParentKey = new(folderID(parent)), orchestrator.Text(folderGUID(folderID(parent)))
	}
	return shown
}

// folders lists, by path, those that the caller reaches among the folders of queues, of assets and
// of the caller, and the folders above them.
func (r *request) folders() ([]folder, error) {
	paths, err := store.Reading(r.ctx, r.store, (*store.Tx).Folders)
	if err != nil {
		return nil, err
	}
	slices.Sort(paths) // so that the same spelling is chosen each time
	found := map[string]folder{}
	for _, path := range slices.Concat([]string{topFolder}, paths, r.caller.Folders) {
		parts := pathParts(path)
		for depth := range len(parts) + 1 {
			key := store.FolderKey(strings.Join(parts[:depth], "/"))
			_, known := found[key]
			if !known && r.caller.Reaches(key) {
				found[key] = r.wireFolder(parts[:depth])
			}
		}
	}
	var all []folder
	for _, key := range slices.Sorted(maps.Keys(found)) {
		all = append(all, found[key])
	}
	return all, nil
}

// folderByID gives nil for a folder that is not there, and for one that the caller does not reach.
func (r *request) folderByID(id int64) (*folder, error) {
	all, err := r.folders()
	i := slices.IndexFunc(all, func(f folder) bool { return f.ID == id })
	if i < 0 {
		return nil, err
	}
	return &all[i], nil
}

func wrongFolder(format string, args ...any) error {
	return fail(http.StatusBadRequest, orchestrator.CodeWrongFolder, format, args...)
}

// readFolder sets r.folder from the headers, which must agree.
func (r *request) readFolder() (err error) {
	r.folder = r.Header.Get(orchestrator.FolderPathHeader)
	if encoded := r.Header.Get(orchestrator.FolderEncodedHeader); encoded != "" {
		r.folder, err = orchestrator.DecodeFolder(encoded)
		if err != nil {
			return wrongFolder("%s", err)
		}
	}
	if r.folder != "" && !r.caller.Reaches(r.folder) {
		return wrongFolder("the user %q does not reach the folder %.200q", r.caller.Name, r.folder)
	}
	if given := r.Header.Get(orchestrator.FolderKeyHeader); given != "" {
		key, err := uuid.Parse(given)
		if err != nil {
			return wrongFolder("%s is not a GUID", orchestrator.FolderKeyHeader)
		}
		if err := r.chooseFolder(orchestrator.FolderKeyHeader, folderIDOfKey(key)); err != nil {
			return err
		}
	}
	if given := r.Header.Get(orchestrator.FolderIDHeader); given != "" {
		id, err := strconv.ParseInt(given, 10, 64)
		if err != nil {
			return wrongFolder("%s is not a number", orchestrator.FolderIDHeader)
		}
		return r.chooseFolder(orchestrator.FolderIDHeader, id)
	}
	return nil
}

// chooseFolder follows a header's ID. One that a client brings from its old tenant chooses nothing.
func (r *request) chooseFolder(header string, id int64) error {
	if !isOwnFolderID(id) || r.folder != "" && folderID(r.folder) == id {
		return nil
	}
	if r.folder != "" {
		return wrongFolder("one header names the folder %.200q, and %s names another; send only one", r.folder, header)
	}
	found, err := r.folderByID(id)
	if err != nil {
		return err
	}
	if found == nil {
		return wrongFolder("%s names no folder that the user %q reaches; /odata/Folders lists them", header, r.caller.Name)
	}
	r.folder = found.FullyQualifiedName
	return nil
}

// excludedFolder reads the excludeFolderId of a call across folders. It is 0 if there is none.
func (r *request) excludedFolder() (int64, error) {
	given := r.parameter("excludeFolderId")
	if given == "" {
		return 0, nil
	}
	id, ok := parseWhole(given)
	if !ok || !isOwnFolderID(id) {
		return 0, invalid("excludeFolderId is not the Id of a folder of this server; /odata/Folders lists them")
	}
	return id, nil
}

func (r *request) listFolders() (any, error) {
	all, err := r.folders()
	if err != nil {
		return nil, err
	}
	return pageInMemory(r, folderResource, all)
}

func (r *request) getFolder() (any, error) {
	id, err := r.pathID()
	if err != nil {
		return nil, err
	}
	return r.oneFolder(id)
}

func (r *request) getFolderByKey() (any, error) {
	key, err := r.pathGUID()
	if err != nil {
		return nil, err
	}
	return r.oneFolder(folderIDOfKey(key))
}

func (r *request) oneFolder(id int64) (any, error) {
	found, err := r.folderByID(id)
	if err != nil {
		return nil, err
	}
	if found == nil {
		return nil, notFound("there is no folder %.40s that the user %q reaches", r.keys[0], r.caller.Name)
	}
	return r.one(folderResource, found)
}

// searchFolders is how the Python SDK finds a folder's key. It is not OData, and has its own paging.
func (r *request) searchFolders() (any, error) {
	page, search := query.Offset{Top: maxPage}, r.parameter("searchText")
	for name, into := range map[string]*int{"skip": &page.Skip, "take": &page.Top} {
		given := r.parameter(name)
		if given == "" {
			continue
		}
		n, err := strconv.Atoi(given)
		if err != nil || n < 0 {
			return nil, invalid("%s must be a number from 0", name)
		}
		*into = n
	}
	all, err := r.folders()
	if err != nil {
		return nil, err
	}
	named := query.Expr{Op: query.Contains, Column: query.Property("DisplayName"), Values: []any{search}}
	found, count := selectRows(folderResource, all, named, page)
	return map[string]any{"PageItems": found, "Count": count}, nil
}

// accessibleFolders is an AccessibleFoldersDto. A queue or an asset is in one folder.
func (r *request) accessibleFolders(path string) any {
	only := r.wireFolder(pathParts(path)).simpleFolder
	return map[string]any{"AccessibleFolders": []simpleFolder{only}, "TotalFoldersCount": 1}
}
