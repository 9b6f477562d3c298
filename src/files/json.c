#include "files/json.h"

#include "support/library.h"

#include <math.h>

json_t *text_json(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *lines_json(const GPtrArray *lines)
{
    json_t *array = json_array();
    for (guint i = 0; i < lines->len; i++)
        json_array_append_new(array, text_json(lines->pdata[i]));
    return array;
}

json_t *counts_json(const int64_t *counts, int32_t length)
{
    json_t *array = json_array();
    for (int32_t i = 0; i < length; i++)
        json_array_append_new(array, json_integer(counts[i]));
    return array;
}

json_t *number_json(double value, int decimals)
{
    double scale = pow(10, decimals);
    return isfinite(value) ? json_real(round(value * scale) / scale) : json_null();
}

json_t *numbers_json(const double *values, int32_t length, int decimals)
{
    json_t *array = json_array();
    for (int32_t i = 0; i < length; i++)
        json_array_append_new(array, number_json(values[i], decimals));
    return array;
}

static json_t *setting_json(const corregen_settings *settings, const corregen_setting *setting)
{
    char text[CORREGEN_SETTING_CAPACITY] = "";
    corregen_settings_get(settings, setting->key, text, sizeof text);
    if (setting->type == CORREGEN_SETTING_CHOICE || setting->max_items > 1)
        return json_string(text);
    double number = setting_number(settings, setting->key);
    return setting->type == CORREGEN_SETTING_INTEGER ? json_integer((json_int_t)number)
                                                     : json_real(number);
}

json_t *settings_json(const corregen_settings *settings)
{
    json_t *object = json_object();
    for (int32_t i = 0; i < corregen_setting_count(); i++) {
        corregen_setting setting = setting_at(i);
        json_object_set_new(object, setting.key, setting_json(settings, &setting));
    }
    return object;
}
