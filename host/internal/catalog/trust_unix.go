//go:build unix

package catalog

import (
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/kballard/go-shellquote"
	"golang.org/x/sys/unix"
)

// checkTrust refuses a file that another user could change or replace: through the file itself, a
// folder above it, or a link on the way. The path is absolute.
func checkTrust(path string) error {
	// This also rules out a loop of links.
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	if err := checkWay(resolved); err != nil || resolved == path {
		return err
	}
	return checkWay(path)
}

// checkWay checks a path and each folder above it.
func checkWay(path string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if err := checkWriters(path, info); err != nil {
		return err
	}
	parent := filepath.Dir(path)
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(path)
		if err != nil {
			return err
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(realPath(parent), target)
		}
		if err := checkWay(filepath.Clean(target)); err != nil {
			return err
		}
	}
	if parent == path {
		return nil
	}
	return checkWay(parent)
}

func checkWriters(path string, info fs.FileInfo) error {
	const groupWrite, otherWrite = 0o020, 0o002
	stat, mode := info.Sys().(*syscall.Stat_t), info.Mode()
	refuse := func(who string, remedy ...string) error {
		return fmt.Errorf("not run, because %s can write to %s; if you trust the plugin, run: %s", who, path, shellquote.Join(append(remedy, path)...))
	}
	switch {
	case !slices.Contains(trustedUsers(), stat.Uid):
		return refuse(fmt.Sprintf("its owner, user %d,", stat.Uid), "sudo", "chown", "-h", strconv.Itoa(os.Geteuid()))
	case mode&fs.ModeSymlink != 0:
		return nil // a link's own mode means nothing
	case mode.IsDir() && mode&fs.ModeSticky != 0:
		return nil // only an entry's owner can replace it, and each has been checked
	case mode&otherWrite != 0:
		return refuse("every user", "chmod", "go-w")
	case mode&groupWrite != 0 && (hasACL(path) || !isPrivateGroup(stat.Gid)):
		return refuse("other users", "chmod", "go-w")
	}
	return nil
}

// trustedUsers are those who could change what adit runs in any case: this user, root, and the
// owners of adit itself (as under sudo) and of the root folder (as in a user namespace).
var trustedUsers = sync.OnceValue(func() []uint32 {
	users := []uint32{uint32(os.Geteuid()), 0}
	executable, _ := os.Executable()
	for _, path := range []string{executable, "/"} {
		if info, err := os.Stat(path); err == nil {
			users = append(users, info.Sys().(*syscall.Stat_t).Uid)
		}
	}
	return users
})

// hasACL reports whether the group's bits stand for a list of further users and groups.
func hasACL(path string) bool {
	_, err := unix.Getxattr(path, "system.posix_acl_access", nil)
	return err == nil
}

// isPrivateGroup reports whether a group is a trusted user's own: it is their primary group, bears
// their name and has no other member.
func isPrivateGroup(gid uint32) bool {
	id := strconv.Itoa(int(gid))
	group, err := user.LookupGroupId(id)
	if err != nil {
		// A container may run under ids that have no names.
		return int(gid) == os.Getegid()
	}
	groups, _ := os.ReadFile("/etc/group")
	users, _ := os.ReadFile("/etc/passwd")
	return !hasOtherMembers(group, string(groups), string(users)) && slices.ContainsFunc(trustedUsers(), func(uid uint32) bool {
		owner, err := user.LookupId(strconv.Itoa(int(uid)))
		return err == nil && owner.Gid == id && owner.Username == group.Name
	})
}

// hasOtherMembers reads the text of the group and user files, since package user cannot list a
// group's members. Some systems give root's group to accounts of their own, which do not count.
func hasOtherMembers(group *user.Group, groups, users string) bool {
	for line := range strings.Lines(groups) {
		if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) == 4 && fields[0] == group.Name && fields[3] != "" && fields[3] != group.Name {
			return true
		}
	}
	for line := range strings.Lines(users) {
		if fields := strings.Split(line, ":"); len(fields) > 3 && fields[3] == group.Gid && fields[0] != group.Name && group.Gid != "0" {
			return true
		}
	}
	return false
}
