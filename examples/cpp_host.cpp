// A C++ host: handles in unique_ptr, statuses as exceptions, and column-major doubles, as Eigen and
// MATLAB keep them, passed without a copy. It fits a model, stores it, and predicts with the copy.
#include "example.h"

#include <iostream>
#include <memory>
#include <stdexcept>
#include <vector>

namespace
{

struct Free {
    void operator()(corregen_settings *settings) const
    {
        corregen_settings_free(settings);
    }
    void operator()(corregen_data *data) const
    {
        corregen_data_free(data);
    }
    void operator()(corregen_model *model) const
    {
        corregen_model_free(model);
    }
};
template <typename Handle> using Owned = std::unique_ptr<Handle, Free>;
using Views = std::vector<const corregen_matrix *>;

void require(corregen_status status)
{
    if (status != CORREGEN_OK)
        throw std::runtime_error(corregen_last_error());
}

std::vector<double> column_major_values(int32_t view)
{
    std::vector<double> values(size_t{ROWS} * COLUMNS);
    std::vector<float> row(COLUMNS);
    for (int i = 0; i < ROWS; i++) {
        observe(view, i, row.data());
        for (int j = 0; j < COLUMNS; j++)
            values[j * ROWS + i] = row[j];
    }
    return values;
}

corregen_matrix borrow(const std::vector<double> &values)
{
    corregen_matrix matrix = CORREGEN_INIT(matrix);
    matrix.type = CORREGEN_FLOAT64;
    matrix.rows = ROWS;
    matrix.columns = COLUMNS;
    matrix.values = values.data();
    matrix.row_stride = 1;
    matrix.column_stride = ROWS;
    return matrix;
}

std::vector<char> fit_and_store(const Views &views)
{
    const Owned<corregen_settings> settings(example_settings());
    corregen_model *fitted = nullptr;
    require(corregen_fit(views.data(), VIEWS, CLASSES, settings.get(), nullptr, nullptr, &fitted));
    const Owned<corregen_model> model(fitted);

    size_t bytes = 0;
    require(corregen_model_save_memory(model.get(), nullptr, 0, &bytes));
    std::vector<char> stored(bytes);
    require(corregen_model_save_memory(model.get(), stored.data(), stored.size(), &bytes));
    return stored;
}

std::vector<int32_t> load_and_predict(const std::vector<char> &stored, const Views &views)
{
    corregen_model *loaded = nullptr;
    require(corregen_model_load_memory(stored.data(), stored.size(), nullptr, nullptr, &loaded));
    const Owned<corregen_model> model(loaded);
    corregen_data *created = nullptr;
    require(corregen_data_create(views.data(), VIEWS, nullptr, &created));
    const Owned<corregen_data> data(created);

    std::vector<int32_t> cluster(ROWS);
    corregen_results results = CORREGEN_INIT(results);
    results.cluster = cluster.data();
    require(corregen_model_predict(model.get(), data.get(), nullptr, &results));
    return cluster;
}

} // namespace

int main()
{
    try {
        const std::vector<double> images = column_major_values(0);
        const std::vector<double> captions = column_major_values(1);
        const corregen_matrix image_view = borrow(images);
        const corregen_matrix caption_view = borrow(captions);
        const Views views{&image_view, &caption_view};
        print_scores("CorreGen", load_and_predict(fit_and_store(views), views).data());
    } catch (const std::exception &error) {
        std::cerr << "error: " << error.what() << '\n';
        return EXIT_FAILURE;
    }
}
