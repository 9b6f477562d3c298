#include "commands/commands.h"
#include "run/request.h"

#include <stdio.h>

enum {
    TEXT_WIDTH = 76
};

static void print_wrapped(const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    size_t column = 0;
    for (char **word = words; *word; word++) {
        if (column > 0 && column + strlen(*word) > TEXT_WIDTH) {
            putchar('\n');
            column = 0;
        }
        printf("%s%s", column ? " " : "    ", *word);
        column += strlen(*word) + 1;
    }
    putchar('\n');
}

static char *allowed_values(const corregen_setting *setting)
{
    GString *text = g_string_new(setting->choices);
    if (setting->choices)
        g_string_replace(text, ",", " | ", 0);
    else
        g_string_printf(text, "%s from %.16g to %.16g",
                        setting->type == CORREGEN_SETTING_INTEGER ? "integer" : "number",
                        setting->minimum, setting->maximum);
    if (setting->max_items > 1)
        g_string_append_printf(text, "; a list of up to %d", setting->max_items);
    return g_string_free(text, FALSE);
}

static void print_setting(const corregen_setting *setting, const corregen_settings *paper)
{
    char in_paper[CORREGEN_SETTING_CAPACITY] = "";
    corregen_settings_get(paper, setting->key, in_paper, sizeof in_paper);
    printf("\n%s = %s", setting->key, setting->default_value);
    if (!g_str_equal(in_paper, setting->default_value))
        printf("  (paper: %s)", in_paper);
    putchar('\n');
    g_autofree char *allowed = allowed_values(setting);
    g_autofree char *text = g_strdup_printf("%s [%s]", setting->help, allowed);
    print_wrapped(text);
}

static bool list_settings(const arguments *args, GError **error)
{
    if (args->files[0])
        return FAIL_USAGE(error, "settings takes no arguments, but was given '%s'", args->files[0]);
    g_autoptr(corregen_settings) paper = NULL;
    if (!library_ok(corregen_settings_create(NULL, &paper), error) ||
        !library_ok(corregen_settings_preset(paper, "paper"), error))
        return false;
    puts("Change a setting with --set KEY=VALUE. The values shown are the preset compact's;\n"
         "auto chooses its own from the data and lists them in summary.json.");
    for (int32_t i = 0; i < corregen_setting_count(); i++) {
        corregen_setting setting = setting_at(i);
        print_setting(&setting, paper);
    }
    return true;
}

const command settings_command = {
    .name = "settings",
    .synopsis = "",
    .summary = "List the keys that --set takes, with their values, bounds and meanings.",
    .examples = "  corregen settings | grep -A2 '^rho'\n",
    .run = list_settings,
};
