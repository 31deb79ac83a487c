#include <grp.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/replace.h"
#include "tests/support/check.h"

enum { USER = 60001, SERVICE_GROUP = 60002 };

// As for a site file that a service reads through its group.
static void test_a_member_keeps_the_files_group_mode_and_link(void **state) {
    (void)state;
    char folder[] = "/tmp/earshot-replace-XXXXXX";
    Error error;
    if (setgroups(1, &(gid_t){SERVICE_GROUP}) != 0)
        skip(); // Only root can play another user.
    assert_true(mkdtemp(folder) && chown(folder, USER, USER) == 0 && chdir(folder) == 0);
    assert_true(file_replace("site", "old", 3, false, &error));
    assert_true(chown("site", 0, SERVICE_GROUP) == 0 && chmod("site", 0660) == 0 &&
                symlink("site", "link") == 0);
    assert_true(setegid(USER) == 0 && seteuid(USER) == 0);
    bool replaced =
        file_check_replace("link", &error) && file_replace("link", "newer", 5, true, &error);
    assert_true(seteuid(0) == 0 && setegid(0) == 0 && replaced);
    struct stat status;
    assert_int_equal(lstat("site", &status), 0);
    assert_int_equal(status.st_size, 5);
    assert_int_equal(status.st_gid, SERVICE_GROUP);
    assert_int_equal(status.st_mode & 0777, 0660);
    assert_true(unlink("site") == 0 && unlink("link") == 0 && rmdir(folder) == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_member_keeps_the_files_group_mode_and_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
