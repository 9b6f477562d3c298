#include "report/report.h"

#include <string.h>

/* Made from report/page/ by the build. */
extern const unsigned char report_page[];

#define DATA_MARKER "{\"replaced by\": \"the data\"}"

/* In JSON a '<' can stand only inside a string. Escaped, it cannot end the script element. */
static int write_escaped(const char *text, size_t count, void *stream)
{
    for (size_t i = 0; i < count; i++)
        if (text[i] == '<')
            fputs("\\u003c", stream);
        else
            fputc(text[i], stream);
    return 0;
}

bool write_report(output_folder *folder, json_t *summary, json_t *figures, GError **error)
{
    FILE *stream = folder_begin(folder, REPORT_FILE, error);
    if (!stream)
        return false;
    const char *page = (const char *)report_page;
    const char *marker = strstr(page, DATA_MARKER);
    json_auto_t *data = json_pack("{s:O, s:O}", "summary", summary, "figures", figures);
    fwrite(page, 1, (size_t)(marker - page), stream);
    bool dumped = json_dump_callback(data, write_escaped, stream, JSON_COMPACT | JSON_DIGITS) == 0;
    fputs(marker + strlen(DATA_MARKER), stream);
    return folder_end(folder, error) && (dumped || FAIL(error, "out of memory for " REPORT_FILE));
}
