#include "report/text.h"

#include "files/json.h"

#include <string.h>

enum {
    LONGEST_NAME = 60
};

int64_t page_bytes(const char *text)
{
    int64_t bytes = 3;
    for (; *text; text++)
        if (*text == '<' || g_ascii_iscntrl(*text))
            bytes += 6;
        else
            bytes += *text == '"' || *text == '\\' ? 2 : 1;
    return bytes;
}

json_t *clipped_json(const char *text, long letters)
{
    if (g_utf8_strlen(text, -1) <= letters)
        return text_json(text);
    g_autofree char *start = g_utf8_substring(text, 0, letters - 1);
    return json_sprintf("%s\u2026", start);
}

/* Both ends stay, since paths differ at one and titles at the other. */
json_t *short_name_json(const char *name)
{
    if (g_utf8_strlen(name, -1) <= LONGEST_NAME)
        return text_json(name);
    g_autofree char *start = g_utf8_substring(name, 0, LONGEST_NAME / 2);
    const char *end = g_utf8_offset_to_pointer(name + strlen(name), 1 - LONGEST_NAME / 2);
    g_autofree char *shortened = g_strconcat(start, "\u2026", end, NULL);
    return text_json(shortened);
}
