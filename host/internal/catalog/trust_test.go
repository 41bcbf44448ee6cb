//go:build unix

package catalog

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWhatOthersCanWriteIsNotRun(t *testing.T) {
	const file = "top/it's here/" + FilePrefix + "x"
	for _, c := range []struct {
		path    string
		mode    fs.FileMode
		refused bool
	}{
		{file, 0o755, false},
		{file, 0o757, true},
		{filepath.Dir(file), 0o777, true},
		{"top", 0o777, true},
		{"top", 0o777 | fs.ModeSticky, false},
		{"middle", 0o777, true},
		{"links", 0o777, true},
	} {
		t.Run(fmt.Sprint(c.path, c.mode), func(t *testing.T) {
			root := t.TempDir()
			for _, dir := range []string{filepath.Dir(file), "middle", "links"} {
				must(t, os.MkdirAll(filepath.Join(root, dir), 0o755))
			}
			runs := filepath.Join(root, "runs")
			must(t, os.Rename(install(t, root, "x", "1", "plain"), filepath.Join(root, file)))
			must(t, os.Symlink("../"+file, filepath.Join(root, "middle", "hop")))
			must(t, os.Symlink("../middle/hop", filepath.Join(root, "links", FilePrefix+"x")))
			must(t, os.Chmod(filepath.Join(root, c.path), c.mode))

			err := discover(t, "", filepath.Join(root, "links")).Plugins[0].Err
			if _, neverRan := os.Stat(runs); (err != nil) != c.refused || (neverRan != nil) != c.refused {
				t.Fatalf("got %v, and ran: %v", err, neverRan == nil)
			}
			if c.refused {
				_, remedy, _ := strings.Cut(err.Error(), "run: ")
				must(t, exec.Command("sh", "-c", remedy).Run())
				must(t, discover(t, "", filepath.Join(root, "links")).Plugins[0].Err)
			}
		})
	}
}

func TestOnlyAPrivateGroupMayWrite(t *testing.T) {
	path := install(t, t.TempDir(), "x", "1", "plain")
	must(t, os.Chmod(path, 0o775))
	must(t, os.Chown(path, -1, os.Getegid()))
	names, _ := exec.Command("sh", "-c", "id -un; id -gn").Output()
	userName, groupName, _ := strings.Cut(strings.TrimSpace(string(names)), "\n")
	if err := checkTrust(path); (err == nil) != (userName == groupName) {
		t.Errorf("user %s with group %s: %v", userName, groupName, err)
	}

	// Only root can give a file away. Group 1 is a system group, and user 54321 nobody in particular.
	if os.Geteuid() == 0 {
		must(t, os.Chown(path, -1, 1))
		if err := checkTrust(path); !strings.Contains(fmt.Sprint(err), "chmod go-w") {
			t.Errorf("with another group: %v", err)
		}
		must(t, os.Chmod(path, 0o755))
		must(t, os.Chown(path, 54321, -1))
		if err := checkTrust(path); !strings.Contains(fmt.Sprint(err), "chown") {
			t.Errorf("with another owner: %v", err)
		}
	}
}

func TestAGroupIsNotPrivateWithAnyOtherMember(t *testing.T) {
	const ada = "ada:x:1000:1000::/home/ada:/bin/sh\n"
	for _, c := range []struct {
		groups, users string
		others        bool
	}{
		{"ada:x:1000:\nsudo:x:27:ada,bob\n", ada + "bob:x:1001:1001::/:\n", false},
		{"ada:x:1000:ada\n", ada, false},
		{"ada:x:1000:ada,bob\n", ada, true},
		{"ada:x:1000:\n", ada + "bob:x:1001:1000::/:\n", true},
	} {
		if hasOtherMembers(&user.Group{Gid: "1000", Name: "ada"}, c.groups, c.users) != c.others {
			t.Errorf("want %v for\n%s%s", c.others, c.groups, c.users)
		}
	}
}
