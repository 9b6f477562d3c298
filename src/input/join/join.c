#include "input/join/join.h"

#include "input/join/by_id.h"
#include "input/join/by_place.h"

bool join_tables(join *self, GError **error)
{
    table *anchor = NULL;
    for (int v = self->view_count - 1; v >= 0; v--)
        if (self->tables[v]->ids)
            anchor = self->tables[v];
    if (!(anchor ? join_by_id(self, anchor, error) : join_by_place(self, error)))
        return false;
    for (int t = 0; t < self->table_count; t++) {
        const table *part = self->tables[t];
        join_report_blank_rows(self, part);
        if (!anchor && part->ids && !numbers_rows_in_order(part))
            join_warn(self,
                      "%s has ids but the views have none, so its rows were taken "
                      "in order",
                      part->name);
    }
    return true;
}
