/* Prints the table of docs/settings.md from the library's own description of its settings. */
#include <corregen.h>
#include <stdio.h>
#include <stdlib.h>

static void print_values(const corregen_setting *setting)
{
    if (setting->type == CORREGEN_SETTING_CHOICE) {
        for (const char *letter = setting->choices; *letter; letter++)
            printf(*letter == ',' ? "%c " : "%c", *letter);
    } else if (setting->type == CORREGEN_SETTING_INTEGER) {
        printf("integer, %.0f to %.0f", setting->minimum, setting->maximum);
    } else {
        printf("%g to %g", setting->minimum, setting->maximum);
    }
    if (setting->max_items > 1)
        printf("; a list of up to %d", setting->max_items);
}

static corregen_status print_row(int32_t index, const corregen_settings *paper)
{
    corregen_setting setting = CORREGEN_INIT(setting);
    char in_paper[CORREGEN_SETTING_CAPACITY];
    corregen_status status = corregen_setting_describe(index, &setting);
    if (status == CORREGEN_OK)
        status = corregen_settings_get(paper, setting.key, in_paper, sizeof in_paper);
    if (status != CORREGEN_OK)
        return status;
    printf("| `%s` | %s | %s | ", setting.key, setting.default_value,
           strcmp(in_paper, setting.default_value) == 0 ? "" : in_paper);
    print_values(&setting);
    printf(" | %s |\n", setting.help);
    return CORREGEN_OK;
}

int main(void)
{
    corregen_settings *paper;
    corregen_status status = corregen_settings_create(NULL, &paper);
    if (status == CORREGEN_OK)
        status = corregen_settings_preset(paper, "paper");
    puts("| Key | `compact` | `paper`, if different | Values | Meaning |");
    puts("| --- | --- | --- | --- | --- |");
    for (int32_t i = 0; status == CORREGEN_OK && i < corregen_setting_count(); i++)
        status = print_row(i, paper);
    corregen_settings_free(paper);
    if (status != CORREGEN_OK)
        fprintf(stderr, "%s\n", corregen_last_error());
    return status == CORREGEN_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
