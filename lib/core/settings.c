#include "core/settings.h"

#include "core/abi.h"
#include "core/error.h"
#include "core/numbers.h"
#include "core/settings_table.h"
#include "core/text.h"

#include <inttypes.h>
#include <math.h>

_Static_assert(CG_MAX_LIST *CG_NUMBER_CAPACITY <= CORREGEN_SETTING_CAPACITY, "a list must fit");

static corregen_status find(const char *key, const cg_setting_entry **entry)
{
    CG_REQUIRE(key);
    for (int i = 0; i < cg_setting_count; i++) {
        *entry = &cg_setting_table[i];
        if (strcmp((*entry)->key, key) == 0)
            return CORREGEN_OK;
    }
    return CG_FAIL(CORREGEN_ERROR_SETTING, "unknown setting '%.100s'", key);
}

static int max_items(const cg_setting_entry *entry)
{
    return entry->shape == CG_SCALAR ? 1 : CG_MAX_LIST;
}

/* Every value passes through a list, so that only load and store know the fields' types. */
static cg_list load(const cg_settings *values, const cg_setting_entry *entry)
{
    const void *field = (const char *)values + entry->offset;
    if (entry->shape != CG_SCALAR)
        return *(const cg_list *)field;
    if (entry->type == CORREGEN_SETTING_REAL)
        return (cg_list){1, {*(const double *)field}};
    return (cg_list){1, {(double)*(const int64_t *)field}};
}

static void store(cg_settings *values, const cg_setting_entry *entry, cg_list list)
{
    void *field = (char *)values + entry->offset;
    if (entry->shape != CG_SCALAR)
        *(cg_list *)field = list;
    else if (entry->type == CORREGEN_SETTING_REAL)
        *(double *)field = list.items[0];
    else
        *(int64_t *)field = (int64_t)list.items[0];
}

/* The name at `index` in a comma-separated list, or NULL past the last. */
static const char *choice_at(const char *choices, int64_t index)
{
    for (; choices && index > 0; index--) {
        choices = strchr(choices, ',');
        choices = choices ? choices + 1 : NULL;
    }
    return choices;
}

static bool parse_item(const cg_setting_entry *entry, const char *text, size_t length, double *item)
{
    if (entry->type == CORREGEN_SETTING_CHOICE) {
        const char *name = NULL;
        for (int i = 0; (name = choice_at(entry->choices, i)); i++) {
            *item = i;
            if (strcspn(name, ",") == length && strncmp(name, text, length) == 0)
                return true;
        }
        return false;
    }
    *item = NAN;
    if (entry->may_be_off && length == strlen("off") && strncmp(text, "off", length) == 0)
        return true;
    const char *end = NULL;
    *item = cg_parse_number(text, &end);
    return length > 0 && end == text + length && *item >= entry->minimum &&
           *item <= entry->maximum &&
           (entry->type == CORREGEN_SETTING_REAL || *item == floor(*item));
}

static corregen_status refuse(const cg_setting_entry *entry, const char *text)
{
    char list[48] = "";
    if (entry->shape != CG_SCALAR)
        cg_format(list, sizeof list, " (or up to %d, separated by commas)", max_items(entry));
    if (entry->type == CORREGEN_SETTING_CHOICE)
        return CG_FAIL(CORREGEN_ERROR_SETTING, "%s must be one of %s%s, not '%.100s'", entry->key,
                       entry->choices, list, text);
    return CG_FAIL(CORREGEN_ERROR_SETTING, "%s must be %s%s from %.16g to %.16g%s, not '%.100s'",
                   entry->key, entry->may_be_off ? "off or " : "",
                   entry->type == CORREGEN_SETTING_REAL ? "a number" : "a whole number",
                   entry->minimum, entry->maximum, list, text);
}

static corregen_status assign(cg_settings *values, const cg_setting_entry *entry, const char *text)
{
    cg_list list = {0};
    for (const char *item = text; item; item = choice_at(item, 1)) {
        item += strspn(item, " ");
        if (list.count == max_items(entry) ||
            !parse_item(entry, item, strcspn(item, ","), &list.items[list.count]))
            return refuse(entry, text);
        list.count++;
    }
    store(values, entry, list);
    return CORREGEN_OK;
}

static cg_settings preset_values(bool paper)
{
    cg_settings values = {0};
    for (int i = 0; i < cg_setting_count; i++) {
        const cg_setting_entry *entry = &cg_setting_table[i];
        (void)assign(&values, entry, paper && entry->paper ? entry->paper : entry->compact);
    }
    return values;
}

cg_settings cg_settings_values(const corregen_settings *settings)
{
    return settings ? settings->values : preset_values(false);
}

corregen_settings cg_settings_snapshot(const corregen_settings *settings)
{
    corregen_settings snapshot =
        settings ? *settings : (corregen_settings){.values = preset_values(false)};
    snapshot.arena = (cg_arena){0};
    return snapshot;
}

bool cg_settings_is_set_by_host(const corregen_settings *settings, const char *key)
{
    const cg_setting_entry *entry = NULL;
    return settings && find(key, &entry) == CORREGEN_OK &&
           settings->set_by_host[entry - cg_setting_table];
}

void cg_settings_adopt(corregen_settings *settings, const cg_settings *chosen)
{
    for (int i = 0; i < cg_setting_count; i++)
        if (!settings->set_by_host[i])
            store(&settings->values, &cg_setting_table[i], load(chosen, &cg_setting_table[i]));
    settings->chosen = true;
}

void cg_settings_adopt_runtime(cg_settings *values, const corregen_settings *runtime)
{
    values->watcher = runtime ? runtime->values.watcher : (corregen_watcher){0};
    values->scorer = runtime ? runtime->values.scorer : (corregen_scorer){0};
    for (int i = 0; runtime && i < cg_setting_count; i++)
        if (cg_setting_table[i].runtime)
            store(values, &cg_setting_table[i], load(&runtime->values, &cg_setting_table[i]));
}

corregen_status cg_settings_check_views(const cg_settings *values, int views)
{
    for (int i = 0; i < cg_setting_count; i++) {
        const cg_setting_entry *entry = &cg_setting_table[i];
        const int64_t count = load(values, entry).count;
        if (entry->shape == CG_LIST_OF_VIEWS && count != 1 && count != views)
            return CG_FAIL(CORREGEN_ERROR_SETTING,
                           "%s has %" PRId64 " items for %d views; give one, or one for each",
                           entry->key, count, views);
    }
    return CORREGEN_OK;
}

corregen_status corregen_settings_create(const corregen_allocator *allocator,
                                         corregen_settings **settings)
{
    return corregen_settings_copy(NULL, allocator, settings);
}

corregen_status corregen_settings_copy(const corregen_settings *original,
                                       const corregen_allocator *allocator,
                                       corregen_settings **settings)
{
    CG_CLEAR_OUTPUT(settings);
    corregen_status status = CORREGEN_OK;
    corregen_settings *copy = cg_handle_create(allocator, sizeof *copy, &status);
    if (!copy)
        return status;
    const cg_arena arena = copy->arena;
    *copy = cg_settings_snapshot(original);
    copy->arena = arena;
    *settings = copy;
    return CORREGEN_OK;
}

void corregen_settings_free(corregen_settings *settings)
{
    if (settings)
        cg_arena_free(&settings->arena);
}

corregen_status corregen_settings_set(corregen_settings *settings, const char *key,
                                      const char *value)
{
    CG_REQUIRE(settings);
    CG_REQUIRE(value);
    const cg_setting_entry *entry = NULL;
    CG_TRY(find(key, &entry));
    CG_TRY(assign(&settings->values, entry, value));
    settings->set_by_host[entry - cg_setting_table] = true;
    return CORREGEN_OK;
}

corregen_status corregen_settings_set_number(corregen_settings *settings, const char *key,
                                             double value)
{
    char text[CG_NUMBER_CAPACITY];
    cg_format_number(text, value);
    return corregen_settings_set(settings, key, text);
}

static void append_item(const cg_setting_entry *entry, double item, char *text)
{
    char *end = text + strlen(text);
    if (end > text)
        *end++ = ',';
    if (entry->type == CORREGEN_SETTING_CHOICE) {
        const char *name = choice_at(entry->choices, (int64_t)item);
        cg_format(end, CG_NUMBER_CAPACITY, "%.*s", (int)strcspn(name, ","), name);
    } else if (isnan(item)) {
        cg_format(end, CG_NUMBER_CAPACITY, "off");
    } else if (entry->type == CORREGEN_SETTING_INTEGER) {
        cg_format(end, CG_NUMBER_CAPACITY, "%" PRId64, (int64_t)item);
    } else {
        cg_format_number(end, item);
    }
}

corregen_status corregen_settings_get(const corregen_settings *settings, const char *key,
                                      char *value, size_t capacity)
{
    CG_REQUIRE(value);
    const cg_setting_entry *entry = NULL;
    CG_TRY(find(key, &entry));
    const cg_settings values = cg_settings_values(settings);
    const cg_list list = load(&values, entry);
    char text[CORREGEN_SETTING_CAPACITY] = "";
    for (int i = 0; i < list.count; i++)
        append_item(entry, list.items[i], text);
    const size_t needed = strlen(text) + 1;
    if (needed > capacity)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "the value of %s needs %zu bytes, not %zu", key,
                       needed, capacity);
    memcpy(value, text, needed);
    return CORREGEN_OK;
}

corregen_status corregen_settings_get_number(const corregen_settings *settings, const char *key,
                                             double *value)
{
    CG_REQUIRE(value);
    const cg_setting_entry *entry = NULL;
    CG_TRY(find(key, &entry));
    const cg_settings values = cg_settings_values(settings);
    const cg_list list = load(&values, entry);
    if (entry->type == CORREGEN_SETTING_CHOICE || list.count != 1)
        return CG_FAIL(CORREGEN_ERROR_SETTING, "%s is not one number; read it as text", key);
    *value = list.items[0];
    return CORREGEN_OK;
}

corregen_status corregen_settings_preset(corregen_settings *settings, const char *name)
{
    CG_REQUIRE(settings);
    CG_REQUIRE(name);
    const bool paper = strcmp(name, "paper") == 0;
    if (!paper && strcmp(name, "compact") != 0)
        return CG_FAIL(CORREGEN_ERROR_SETTING,
                       "unknown preset '%.100s'; the presets are paper and compact", name);
    const cg_settings values = preset_values(paper);
    cg_settings_adopt(settings, &values);
    return CORREGEN_OK;
}

corregen_status corregen_settings_watch(corregen_settings *settings,
                                        const corregen_watcher *watcher)
{
    CG_REQUIRE(settings);
    corregen_watcher ours = {0};
    if (watcher)
        CG_TRY(CG_IMPORT(&ours, watcher));
    settings->values.watcher = ours;
    return CORREGEN_OK;
}

corregen_status corregen_settings_score_with(corregen_settings *settings,
                                             const corregen_scorer *scorer)
{
    CG_REQUIRE(settings);
    corregen_scorer ours = {0};
    if (scorer)
        CG_TRY(CG_IMPORT(&ours, scorer));
    settings->values.scorer = ours;
    return CORREGEN_OK;
}

int32_t corregen_setting_count(void)
{
    return cg_setting_count;
}

corregen_status corregen_setting_describe(int32_t index, corregen_setting *setting)
{
    if (index < 0 || index >= cg_setting_count)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "there is no setting %d; there are %d", index,
                       cg_setting_count);
    const cg_setting_entry *entry = &cg_setting_table[index];
    const corregen_setting description = {.key = entry->key,
                                          .help = entry->help,
                                          .default_value = entry->compact,
                                          .choices = entry->choices,
                                          .minimum = entry->minimum,
                                          .maximum = entry->maximum,
                                          .type = (int32_t)entry->type,
                                          .max_items = max_items(entry)};
    return CG_EXPORT(setting, &description);
}
