/* Keeps the store in line with the folders, which users delete and copy, and power cuts damage. */
#include "core/base/file.h"
#include "core/store/intake.h"

struct checked_folder *store_checked_folder(struct store *store, const char *name)
{
    struct checked_folder *checked = text_map_get(&store->verdicts, str_of(name));

    if (!checked) {
        checked = ARENA_NEW(&store->arena, struct checked_folder, 1);
        text_map_put(&store->verdicts, str_of(arena_text(&store->arena, str_of(name))), checked);
    }
    return checked;
}

/* Zeroed means empty. */
struct mismatch {
    name_list vanished, unknown;
};

static void mismatch_release(struct mismatch *mismatch)
{
    name_list_release(&mismatch->vanished);
    name_list_release(&mismatch->unknown);
}

/* Both lists are sorted by bytes. */
static int find_mismatch(struct store *store, struct mismatch *mismatch, struct err *err)
{
    name_list known = {0}, present = {0};
    int rc = directory_list(store->directory, &present, err);

    store_list_texts(store,
                     "SELECT folder FROM applications WHERE folder IS NOT NULL"
                     " UNION SELECT folder FROM damaged_folders ORDER BY 1",
                     &known);
    for (size_t i = 0, j = 0; rc == 0 && (i < known.len || j < present.len);) {
        int order = i == known.len     ? 1
                    : j == present.len ? -1
                                       : strcmp(known.items[i], present.items[j]);

        if (order < 0)
            VEC_PUSH(mismatch->vanished, xstrdup(known.items[i]));
        else if (order > 0 && present.items[j][0] != '.')
            VEC_PUSH(mismatch->unknown, xstrdup(present.items[j]));
        i += order <= 0;
        j += order >= 0;
    }
    name_list_release(&known);
    name_list_release(&present);
    return rc < 0 ? -1 : store_check(store, err);
}

int sync_is_needed(struct store *store, bool *is_needed, struct err *err)
{
    struct mismatch mismatch = {0};
    int rc = find_mismatch(store, &mismatch, err);

    *is_needed = mismatch.vanished.len > 0;
    VEC_EACH (name, mismatch.unknown) {
        char *path = path_join(store->directory, *name);

        *is_needed |= folder_holds(path, SUMMARY_FILE);
        free(path);
    }
    mismatch_release(&mismatch);
    return rc;
}

/* The statement is on the folder's row, if it has one. */
static sqlite3_stmt *find_contents(struct store *store, const char *name)
{
    sqlite3_stmt *row = database_prepare(&store->db,
                                         "SELECT summaryHash, files FROM applications"
                                         " JOIN folder_contents USING (" RUN_KEY_SQL ")"
                                         " WHERE folder = ?",
                                         "t", name);

    return database_step(&store->db, row) ? row : NULL;
}

/* 1 if the folder is whole by a summary that the store has not taken in: it was replaced or mended.
 */
static int is_whole_and_new(struct store *store, const char *name, struct err *err)
{
    char *path = path_join(store->directory, name);
    struct intern_pool texts = {0};
    struct app_folder folder = {.path = path};
    struct seal seal = {0};
    int rc = summary_read(path, &texts, &folder.summary, &seal, err);

    if (rc == 0) {
        sqlite3_stmt *known = find_contents(store, name);

        rc = !known || sqlite3_column_int64(known, 0) != seal.summary_hash;
        sqlite3_reset(known);
        if (!known && (seal_check(buf_text(&seal.files), path, err) < 0 ||
                       folder_check_tables(&folder, err) < 0))
            rc = -1;
    }
    buf_release(&seal.files);
    intern_release(&texts);
    free(path);
    return rc >= 0 ? rc : failure_is_damage(err) ? 0 : -1;
}

static int forget_replaced_folders(struct store *store, const char *sql, struct err *err)
{
    name_list names = {0};
    int rc = 0;

    store_list_texts(store, sql, &names);
    for (size_t i = 0; rc >= 0 && i < names.len; i++)
        if ((rc = is_whole_and_new(store, names.items[i], err)) > 0)
            intake_forget(store, names.items[i]);
    name_list_release(&names);
    return MIN(rc, 0);
}

static void recall_damage(struct store *store)
{
    sqlite3_stmt *rows = store_select(store, &damage_table, "FROM damaged_folders");
    struct folder_damage row;

    while (database_step(&store->db, rows)) {
        database_read_row(rows, &damage_table, NULL, &row);
        store_checked_folder(store, text_or(row.folder, ""))->was_known = true;
    }
}

int sync_with_folders(struct store *store, bool distrusts, struct err *err)
{
    struct mismatch mismatch = {0};

    recall_damage(store);

    int rc = forget_replaced_folders(store, "SELECT folder FROM damaged_folders", err);

    if (rc == 0 && distrusts)
        rc = forget_replaced_folders(
            store, "SELECT folder FROM applications WHERE folder IS NOT NULL", err);
    if (rc == 0)
        rc = find_mismatch(store, &mismatch, err);
    for (size_t i = 0; rc == 0 && i < mismatch.vanished.len; i++)
        intake_forget(store, mismatch.vanished.items[i]);
    for (size_t i = 0; rc == 0 && i < mismatch.unknown.len; i++)
        if (intake_add(store, mismatch.unknown.items[i], err) < 0 ||
            store_commit_now_and_then(store, err) < 0)
            rc = -1;
    mismatch_release(&mismatch);
    return rc < 0 ? -1 : store_check(store, err);
}

static int check_files(struct store *store, const char *name, sqlite3_stmt *contents,
                       struct err *err)
{
    char *path = path_join(store->directory, name);
    int64_t hash;
    int rc = summary_hash(path, &hash, err);

    if (rc == 0 && hash != sqlite3_column_int64(contents, 0))
        rc = err_set(err, "'%s/" SUMMARY_FILE "' is not as it was written", path);
    if (rc == 0)
        rc = seal_check(text_or((const char *)sqlite3_column_text(contents, 1), ""), path, err);
    sqlite3_reset(contents);
    free(path);
    return rc;
}

int store_check_folder(struct store *store, const char *name, struct err *err)
{
    struct checked_folder *checked = store_checked_folder(store, name);
    sqlite3_stmt *contents =
        checked->verdict == FOLDER_UNCHECKED ? find_contents(store, name) : NULL;

    if (contents && check_files(store, name, contents, err) == 0)
        checked->verdict = FOLDER_WHOLE;
    else if (contents && failure_is_damage(err))
        intake_note_damage(store, name, err->message);
    else if (contents)
        return -1;
    return store_check(store, err) < 0 ? -1 : checked->verdict == FOLDER_WHOLE;
}

int store_look_for_damage(struct store *store, struct err *err)
{
    struct folder_list list = {0};
    size_t known = store->damaged_names.len;
    int rc = store_list_folders(store, true, &list, err);

    VEC_EACH (folder, list.folders) {
        if (rc < 0 || folder_check_tables(folder, err) == 0)
            continue;
        if (failure_is_damage(err))
            intake_note_damage(store, path_base_name(folder->path), err->message);
        else
            rc = -1;
    }
    folder_list_release(&list);
    return rc < 0 ? -1 : store->damaged_names.len > known;
}

static void warn(struct store *store, struct checked_folder *checked, const char *damage)
{
    if (!checked->was_told)
        buf_printf(&store->warnings,
                   "%s; that folder is left out until its log is profiled again or it is deleted\n",
                   damage);
    checked->was_told = true;
}

void store_warn_of_damage(struct store *store, bool all)
{
    sqlite3_stmt *rows = store_select(store, &damage_table, "FROM damaged_folders");
    struct folder_damage row;

    VEC_EACH (name, store->damaged_names) {
        struct checked_folder *checked = store_checked_folder(store, *name);

        if (checked->verdict == FOLDER_DAMAGED && !checked->was_known)
            warn(store, checked, checked->damage);
    }
    while (all && database_step(&store->db, rows)) {
        database_read_row(rows, &damage_table, NULL, &row);
        warn(store, store_checked_folder(store, text_or(row.folder, "")), text_or(row.damage, ""));
    }
}
