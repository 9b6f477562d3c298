// A C++ host: it fits a model while a lambda watches, stores it, and predicts with the copy.
#include "example.h"

#include <corregen.hpp>
#include <iostream>
#include <sstream>

static std::vector<float> observed(int32_t view)
{
    std::vector<float> cells(size_t{ROWS} * COLUMNS);
    for (int64_t row = 0; row < ROWS; row++)
        observe(view, row, &cells[row * COLUMNS]);
    return cells;
}

int main()
try {
    const std::vector<float> images = observed(0), captions = observed(1);
    const corregen::Views views{{images, COLUMNS}, {captions, COLUMNS}}; // or Eigen matrices

    corregen::Settings settings;
    settings.set("hidden", "64,64").set("epochs", 20);
    settings.watch([shown = std::string()](const char *stage, double) mutable {
        if (std::exchange(shown, stage) != stage)
            std::cout << stage << "...\n";
    });
    const auto [model, results] = corregen::Model::fit(views, CLASSES, settings);
    std::cout << "wrong pairs: " << 100 * results.mismatch_rate[1] << "%\n";

    std::stringstream stored;
    model.save(stored);
    print_scores("CorreGen", corregen::Model::load(stored).predict(views).cluster.data());
} catch (const std::exception &error) {
    std::cerr << "error: " << error.what() << '\n';
    return EXIT_FAILURE;
}
