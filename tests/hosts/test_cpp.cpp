// corregen.hpp, compiled as C++20 for std::span. The example holds it to C++17.
#include <Eigen/Core>
#include <corregen.hpp>
#include <fstream>
#include <span>
#include <sstream>

// Last, because Check defines a macro `fail`.
extern "C" {
#include "support/runner.h"
}

namespace {

using corregen::Audit, corregen::Data, corregen::Matrix, corregen::Model, corregen::Results,
    corregen::Settings, corregen::Trainer;

constexpr int64_t ROWS = 120, COLUMNS = 6, CLASSES = 3;
const std::string SAVED = BUILD_FOLDER "/tests/hosts/saved";

// Row i has class i % CLASSES.
std::vector<float> make_cells(int64_t shift)
{
    std::vector<float> cells(ROWS * COLUMNS);
    for (int64_t i = 0; i < ROWS; i++)
        for (int64_t j = 0; j < COLUMNS; j++)
            cells[i * COLUMNS + j] =
                float((j + shift) % CLASSES == i % CLASSES) * 8 + std::sin(float(i * i * (j + 1)));
    return cells;
}

const std::vector<float> left = make_cells(0), right = make_cells(1);
const corregen::Views views{{left, COLUMNS}, {right, COLUMNS}};

Settings small()
{
    Settings settings;
    settings.preset("compact").set("threads", 1).set("clusters", CLASSES).set("hidden", "8");
    return settings.set("embedding", 4).set("epochs", 4).set("clustering", "graph");
}

void assert_finds_the_classes(const Results &results)
{
    ck_assert_int_eq(std::ssize(results.cluster), ROWS);
    for (int64_t i = 1; i < ROWS; i++)
        ck_assert((results.cluster[i] == results.cluster[0]) == (i % CLASSES == 0));
}

template <class Call> void assert_fails(corregen_status status, const char *words, Call call)
{
    try {
        call();
    } catch (const corregen::Error &error) {
        ck_assert_msg(error.status() == status && strstr(error.what(), words), "%s", error.what());
        return;
    }
    ck_abort_msg("no error about %s", words);
}

// Not a std::exception, to show that anything passes.
struct HostsOwn {};

template <class Call> void assert_throws_the_hosts_own(Call call)
{
    try {
        call();
    } catch (const HostsOwn &) {
        return;
    }
    ck_abort_msg("the callback's exception was lost");
}

template <class Dense> void assert_borrows(const Dense &dense)
{
    const Matrix matrix = dense;
    using Real = typename Dense::Scalar;
    ck_assert_int_eq(matrix.type, sizeof(Real) == 4 ? CORREGEN_FLOAT32 : CORREGEN_FLOAT64);
    ck_assert(matrix.rows == dense.rows() && matrix.columns == dense.cols());
    const auto *cells = static_cast<const Real *>(matrix.values);
    for (int64_t i = 0; i < matrix.rows; i++)
        for (int64_t j = 0; j < matrix.columns; j++)
            ck_assert(cells + i * matrix.row_stride + j * matrix.column_stride ==
                      &dense.coeffRef(i, j));
}

START_TEST(eigen_matrices_and_spans_are_borrowed)
{
    Eigen::MatrixXd by_columns(5, 4);
    Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> by_rows(5, 4);
    assert_borrows(by_columns);
    assert_borrows(by_rows);
    assert_borrows(by_columns.block(1, 1, 3, 2));
    assert_borrows(by_columns.row(2));
    assert_borrows(by_rows.col(2));
    assert_borrows(by_columns.transpose());
    static_assert(!std::is_constructible_v<Matrix, decltype(by_columns + by_columns)>);

    const Matrix last_rows(std::span<const float>{left}.last(2 * COLUMNS), COLUMNS);
    ck_assert(last_rows.rows == 2 && last_rows.values == &left[(ROWS - 2) * COLUMNS]);
    assert_fails(CORREGEN_ERROR_ARGUMENT, "whole rows", [] { return Matrix(left, 7); });
}
END_TEST

START_TEST(a_model_is_fitted_stored_and_used)
{
    const auto [model, fitted] = Model::fit(views, CLASSES, small());
    assert_finds_the_classes(fitted);
    ck_assert(fitted.embedding.empty() && std::ssize(fitted.finding) == 2 * ROWS);
    ck_assert(Settings(model.info().settings).text("hidden") == "8");

    std::stringstream stream;
    stream.exceptions(std::ios::failbit);
    model.save(stream);
    model.save(SAVED);
    const Eigen::Map<const Eigen::MatrixXf> transposed(right.data(), COLUMNS, ROWS);
    for (const Model &copy : {Model::load(stream), Model::load(SAVED)}) {
        const Results results = copy.predict({{left, COLUMNS}, transposed.transpose()}, {},
                                             corregen::CLUSTERS | corregen::EMBEDDING);
        ck_assert(results.cluster == fitted.cluster && results.match_probability.empty());
        ck_assert_int_eq(results.embedding_columns, copy.info().embedding_columns);
        ck_assert_int_eq(std::ssize(results.embedding), ROWS * results.embedding_columns);
    }
}
END_TEST

START_TEST(batches_labels_and_the_plan_of_a_repair)
{
    std::vector<int32_t> batch(ROWS), label(ROWS);
    std::vector<float> shifted = left;
    for (int64_t i = 0; i < ROWS; i++) {
        batch[i] = i < ROWS / 2;
        label[i] = int32_t(i % CLASSES);
        shifted[i * COLUMNS] += float(batch[i]) * 30;
    }
    Data data{{shifted, COLUMNS}, {right, COLUMNS}};
    assert_fails(CORREGEN_ERROR_ARGUMENT, "entries", [&] { data.set_batches({0}, {"one"}); });
    auto [model, results] =
        Model::fit_data(data.set_batches(batch, {"late", "early"}), CLASSES, small());
    assert_finds_the_classes(results);
    ck_assert_int_eq(std::ssize(results.batch_mismatch_rate), 4);
    ck_assert_int_eq(corregen::plan_repair(results)[2 * 7 + 1], 7);
    model.keep_labels(data, label, {"a", "b", "c"});
    ck_assert(model.predict(data).label == label);
}
END_TEST

START_TEST(an_audit_is_fitted_stored_and_used)
{
    std::vector<float> swapped = right;
    std::swap_ranges(&swapped[0], &swapped[COLUMNS], &swapped[COLUMNS]);
    const Data data{{left, COLUMNS}, {swapped, COLUMNS}};
    const auto [audit, fitted] = Audit::fit(data);
    std::stringstream stream;
    audit.save(stream);
    audit.save(SAVED);
    for (const Results &r :
         {fitted, Audit::load(stream).judge(data), Audit::load(SAVED).judge(data)})
        ck_assert(r.match_probability[1] < 0.5 && r.match_probability[5] > 0.5 &&
                  r.cluster.empty());
}
END_TEST

START_TEST(piles_of_different_sizes_are_matched)
{
    const Matrix fewer(right.data(), ROWS - 20, COLUMNS, COLUMNS, 1);
    const Results r = corregen::match({left, COLUMNS}, fewer, {{2, 5}});
    ck_assert(r.partner.size() == 2 * ROWS && r.partner[5] == 5);
    ck_assert_int_eq(r.embedding.size(), (2 * ROWS - 20) * r.embedding_columns);
}
END_TEST

START_TEST(a_lambda_scores_the_pairs_and_shows_a_slip)
{
    std::vector<float> slipped = right;
    std::rotate(slipped.begin() + ROWS / 2 * COLUMNS, slipped.end() - COLUMNS, slipped.end());
    int64_t calls = 0;
    Settings settings;
    settings.score_with([&](int32_t, int64_t row, int64_t other) {
        calls++;
        return other == (row < ROWS / 2 ? row : row + 1);
    });
    const Results r = Audit::fit({{left, COLUMNS}, {slipped, COLUMNS}}, Settings(settings)).second;
    ck_assert_int_gt(calls, ROWS);
    ck_assert(r.slips.size() == 1 && r.slips[0].first_row == ROWS / 2 && r.slips[0].offset == 1);
    ck_assert(r.cause[ROWS + 1] == CORREGEN_CAUSE_SLIP && r.link[1] != CORREGEN_LINK_NONE);
}
END_TEST

START_TEST(a_watcher_stops_a_trainer_that_resumes_from_a_source)
{
    std::vector<float> batch;
    const Data data(ROWS, {COLUMNS, COLUMNS},
                    [&](int32_t view, const int64_t *rows, int64_t count) {
                        batch.clear();
                        for (const int64_t row : std::span(rows, count))
                            std::copy_n(&(view ? right : left)[row * COLUMNS], COLUMNS,
                                        std::back_inserter(batch));
                        return Matrix(batch, COLUMNS);
                    });
    Trainer stopped(data, small().watch([](const std::string &stage, double done) {
        return stage != "train" || done < 0.5;
    }));
    assert_fails(CORREGEN_STOPPED, "stopped", [&] { stopped.run(); });
    stopped.save(SAVED);

    Trainer resumed(SAVED, data);
    ck_assert(resumed.progress().step > 0 && resumed.progress().step < resumed.progress().steps);
    resumed.run();
    assert_finds_the_classes(resumed.finish().second);
}
END_TEST

// The sanitizers see a leak if one unwinds through the library.
START_TEST(a_callbacks_exception_comes_out_of_the_call)
{
    const Settings throwing = small().watch([](const char *, double) { throw HostsOwn(); });
    assert_throws_the_hosts_own([&] { Model::fit(views, CLASSES, throwing); });
    assert_throws_the_hosts_own([] {
        return Data(ROWS, {1, 1},
                    [](int32_t, const int64_t *, int64_t) -> Matrix { throw HostsOwn(); });
    });
}
END_TEST

START_TEST(a_failure_is_an_error_with_its_status_and_message)
{
    assert_fails(CORREGEN_ERROR_SETTING, "epochz", [] { Settings().set("epochz", 0); });
    assert_fails(CORREGEN_ERROR_ARGUMENT, "view", [] { return Data(corregen::Views{}); });
    assert_fails(CORREGEN_ERROR_ARGUMENT, "view", [] { Model::fit({}, CLASSES); });
    assert_fails(CORREGEN_ERROR_IO, "missing", [] { Model::load(SAVED + "/missing"); });
    std::fstream unopened(SAVED + "/missing");
    assert_fails(CORREGEN_ERROR_IO, "stream", [&] { Model::load(unopened); });
    assert_fails(CORREGEN_ERROR_IO, "write", [&] { Audit::fit(views).first.save(unopened); });
}
END_TEST

START_TEST(the_c_calls_take_sparse_matrices_and_make_owned_handles)
{
    const double cells[] = {1, 1};
    const int32_t columns[] = {1, 0};
    const int64_t starts[] = {0, 1, 2};
    const Matrix cost = Matrix::csr(cells, columns, starts, 2, 2);
    const auto transport = corregen::make<corregen_transport>(
        corregen_transport_create, Settings().set("rho", 0).get(), 2, 2, nullptr);
    float plan[4];
    corregen::check(
        corregen_transport_solve(transport.get(), &cost, nullptr, nullptr, plan, nullptr, nullptr));
    ck_assert(plan[0] > 0.49 && plan[1] < 0.01);
}
END_TEST

} // namespace

Suite *test_suite(void)
{
    Suite *suite = suite_create("cpp");
    TCase *all = add_case(suite, "all");
    tcase_add_test(all, eigen_matrices_and_spans_are_borrowed);
    tcase_add_test(all, a_model_is_fitted_stored_and_used);
    tcase_add_test(all, batches_labels_and_the_plan_of_a_repair);
    tcase_add_test(all, an_audit_is_fitted_stored_and_used);
    tcase_add_test(all, piles_of_different_sizes_are_matched);
    tcase_add_test(all, a_lambda_scores_the_pairs_and_shows_a_slip);
    tcase_add_test(all, a_watcher_stops_a_trainer_that_resumes_from_a_source);
    tcase_add_test(all, a_callbacks_exception_comes_out_of_the_call);
    tcase_add_test(all, a_failure_is_an_error_with_its_status_and_message);
    tcase_add_test(all, the_c_calls_take_sparse_matrices_and_make_owned_handles);
    return suite;
}
