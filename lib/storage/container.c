#include "storage/container.h"

#include "core/error.h"

#include <pthread.h>

enum {
    FORMAT_VERSION = 3,
    REQUIRED_FLAG = 1 /* a reader that does not know this section must refuse the file */
};

typedef struct file_header {
    char magic[8];
    uint32_t version;
    uint32_t section_count;
} file_header;

typedef struct section_header {
    char tag[4];
    uint16_t flags;
    uint16_t version; /* 0 in format version 1, whose sections are all of version 1 */
    uint64_t length;
} section_header;

_Static_assert(sizeof(file_header) == 16 && sizeof(section_header) == 16,
               "headers have no padding");

/* zlib's CRC-32, written out because the library links no zlib. Table k holds a byte's remainder
 * after k more bytes, so eight bytes take one step. */
static uint32_t crc_tables[8][256];

static void fill_crc_tables(void)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int k = 0; k < 8; k++) {
            for (int bit = 0; bit < 8; bit++)
                crc = crc >> 1 ^ (crc & 1 ? 0xedb88320U : 0);
            crc_tables[k][byte] = crc;
        }
    }
}

static uint32_t extend_crc(uint32_t crc, const uint8_t *bytes, size_t count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_crc_tables);
    crc = ~crc;
    for (; count >= 8; bytes += 8, count -= 8) {
        uint64_t word = 0;
        memcpy(&word, bytes, sizeof word);
        word ^= crc;
        crc = 0;
#pragma GCC unroll 8
        for (int k = 0; k < 8; k++)
            crc ^= crc_tables[7 - k][word >> 8 * k & 0xff];
    }
    for (size_t i = 0; i < count; i++)
        crc = crc >> 8 ^ crc_tables[0][(crc ^ bytes[i]) & 0xff];
    return ~crc;
}

typedef struct checked_writer {
    const corregen_writer *writer;
    uint32_t crc;
} checked_writer;

static corregen_status write_checked(void *user, const void *bytes, size_t count)
{
    checked_writer *checked = user;
    checked->crc = extend_crc(checked->crc, bytes, count);
    return checked->writer->write(checked->writer->user, bytes, count);
}

corregen_status cg_container_save(const cg_file_format *format, const void *owner,
                                  const corregen_writer *writer)
{
    checked_writer checked = {writer, 0};
    cg_archive archive = {.writer = &(corregen_writer){sizeof *writer, &checked, write_checked}};
    file_header header = {.version = FORMAT_VERSION,
                          .section_count = (uint32_t)format->section_count};
    memcpy(header.magic, format->magic, sizeof header.magic);
    cg_archive_bytes(&archive, &header, sizeof header);
    for (int i = 0; i < format->section_count && cg_archive_ok(&archive); i++) {
        const cg_section *section = &format->sections[i];
        cg_archive counted = {.version = section->version};
        section->fields(&counted, (void *)owner);
        section_header frame = {.flags = section->need == CG_REQUIRED ? REQUIRED_FLAG : 0,
                                .version = (uint16_t)section->version,
                                .length = counted.written};
        memcpy(frame.tag, section->tag, sizeof frame.tag);
        cg_archive_bytes(&archive, &frame, sizeof frame);
        archive.version = section->version;
        section->fields(&archive, (void *)owner);
    }
    uint32_t crc = checked.crc;
    cg_archive_bytes(&archive, &crc, sizeof crc);
    return archive.status;
}

/* Takes the next section off the front of `rest`; false if none fits. */
static bool next_section(cg_bytes *rest, section_header *frame, cg_bytes *body)
{
    if (rest->count < sizeof *frame)
        return false;
    memcpy(frame, rest->start, sizeof *frame);
    if (frame->length > rest->count - sizeof *frame)
        return false;
    *body = (cg_bytes){rest->start + sizeof *frame, frame->length};
    *rest = (cg_bytes){body->start + body->count, rest->count - sizeof *frame - body->count};
    return true;
}

static bool can_read(const cg_section *section, const section_header *frame)
{
    return memcmp(frame->tag, section->tag, sizeof frame->tag) == 0 &&
           frame->version <= section->version;
}

static corregen_status check_sections(const cg_file_format *format, cg_bytes rest, uint32_t count)
{
    section_header frame;
    cg_bytes body;
    for (; count > 0 && next_section(&rest, &frame, &body); count--) {
        bool known = false;
        for (int i = 0; i < format->section_count; i++)
            known |= can_read(&format->sections[i], &frame);
        if (!known && frame.flags & REQUIRED_FLAG)
            return CG_FAIL(CORREGEN_ERROR_FORMAT,
                           "the %s needs a later release: it has a required section that this one "
                           "does not know",
                           format->noun);
    }
    if (count > 0 || rest.count > 0)
        return CG_FAIL(CORREGEN_ERROR_FORMAT, "the %s is damaged: its sections do not fill it",
                       format->noun);
    return CORREGEN_OK;
}

static corregen_status verify(const cg_file_format *format, cg_bytes file, file_header *header,
                              cg_bytes *sections)
{
    uint32_t crc = 0;
    if (file.count < sizeof header->magic ||
        memcmp(file.start, format->magic, sizeof header->magic) != 0)
        return CG_FAIL(CORREGEN_ERROR_FORMAT, "this is not a corregen %s", format->noun);
    if (file.count < sizeof *header + sizeof crc)
        return CG_FAIL(CORREGEN_ERROR_FORMAT, "the %s is cut short", format->noun);
    const size_t checked = file.count - sizeof crc;
    memcpy(header, file.start, sizeof *header);
    memcpy(&crc, file.start + checked, sizeof crc);
    if (crc != extend_crc(0, file.start, checked))
        return CG_FAIL(CORREGEN_ERROR_FORMAT,
                       "the %s is damaged or cut short: its checksum is wrong", format->noun);
    if (header->version < 1 || header->version > FORMAT_VERSION)
        return CG_FAIL(CORREGEN_ERROR_FORMAT,
                       "the %s has format version %u; this release reads up to %d", format->noun,
                       header->version, FORMAT_VERSION);
    *sections = (cg_bytes){file.start + sizeof *header, checked - sizeof *header};
    return CORREGEN_OK;
}

/* Points the archive at the section's body; false if the file has none. */
static bool find_section(const cg_section *section, cg_bytes rest, cg_archive *archive)
{
    section_header frame;
    while (next_section(&rest, &frame, &archive->unread)) {
        archive->version = frame.version > 0 ? frame.version : 1;
        if (can_read(section, &frame))
            return true;
    }
    return false;
}

corregen_status cg_container_load(const cg_file_format *format, cg_bytes file, void *owner,
                                  cg_arena *arena)
{
    file_header header;
    cg_bytes sections;
    CG_TRY(verify(format, file, &header, &sections));
    if (header.version == 1 && format->version_1)
        format = format->version_1;
    CG_TRY(check_sections(format, sections, header.section_count));
    for (int i = 0; i < format->section_count; i++) {
        const cg_section *section = &format->sections[i];
        cg_archive archive = {.loading = true, .arena = arena};
        if (find_section(section, sections, &archive))
            section->fields(&archive, owner);
        else if (section->need == CG_REQUIRED)
            return CG_FAIL(CORREGEN_ERROR_FORMAT, "the %s lacks its section %.4s", format->noun,
                           section->tag);
        CG_TRY(archive.status);
    }
    return CORREGEN_OK;
}
