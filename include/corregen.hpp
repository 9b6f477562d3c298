// corregen.h for C++17: handles that free themselves, exceptions, and lambdas as callbacks.
// What is not wrapped is one step away: `check(corregen_model_renumber(model.get(), ...))`.
#ifndef CORREGEN_HPP
#define CORREGEN_HPP

#include "corregen.h"

#include <array>
#include <exception>
#include <istream>
#include <iterator>
#include <memory>
#include <ostream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace corregen {

class Error : public std::runtime_error {
public:
    Error(corregen_status status, const char *message) : runtime_error(message), status_(status) {}
    corregen_status status() const noexcept { return status_; }

private:
    corregen_status status_;
};

namespace detail {

// What a callback threw waits here until the C call has returned.
inline thread_local std::exception_ptr thrown;

template <class Body> corregen_status guard(Body body) noexcept
{
    try {
        return body();
    } catch (...) {
        thrown = std::current_exception();
        return CORREGEN_ERROR_CALLBACK;
    }
}

// A progress callback returns nothing, or false to stop.
template <class Callback, class... Arguments>
corregen_status report(Callback &callback, const Arguments &...arguments) noexcept
{
    return guard([&] {
        if constexpr (std::is_void_v<decltype(callback(arguments...))>)
            callback(arguments...);
        else if (!callback(arguments...))
            return CORREGEN_STOPPED;
        return CORREGEN_OK;
    });
}

struct Free {
    void operator()(corregen_settings *handle) const { corregen_settings_free(handle); }
    void operator()(corregen_data *handle) const { corregen_data_free(handle); }
    void operator()(corregen_model *handle) const { corregen_model_free(handle); }
    void operator()(corregen_audit *handle) const { corregen_audit_free(handle); }
    void operator()(corregen_join *handle) const { corregen_join_free(handle); }
    void operator()(corregen_trainer *handle) const { corregen_trainer_free(handle); }
    void operator()(corregen_encoder *handle) const { corregen_encoder_free(handle); }
    void operator()(corregen_objective *handle) const { corregen_objective_free(handle); }
    void operator()(corregen_transport *handle) const { corregen_transport_free(handle); }
    void operator()(corregen_gmm *handle) const { corregen_gmm_free(handle); }
};

} // namespace detail

// Throws what a callback threw, or else an Error with the library's message. It is an object, so
// that argument-dependent lookup cannot find a host's own `check` beside it.
inline constexpr auto check = [](corregen_status status) {
    const std::exception_ptr thrown = std::exchange(detail::thrown, nullptr);
    if (status == CORREGEN_ERROR_CALLBACK && thrown)
        std::rethrow_exception(thrown);
    if (status != CORREGEN_OK)
        throw Error(status, corregen_last_error());
};

template <class Handle> using Owned = std::unique_ptr<Handle, detail::Free>;

// Calls a C function whose last parameter receives a new handle.
template <class Handle, class Function, class... Arguments>
Owned<Handle> make(Function function, Arguments... arguments)
{
    Handle *handle = nullptr;
    check(function(arguments..., &handle));
    return Owned<Handle>(handle);
}

// Borrows floats or doubles, as std::string_view borrows text: they must outlive it.
struct Matrix : corregen_matrix {
    template <class Real>
    Matrix(const Real *cells, int64_t height, int64_t width, int64_t row_step, int64_t column_step)
        : corregen_matrix(corregen_matrix_of(nullptr, height, width))
    {
        static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>);
        type = std::is_same_v<Real, float> ? CORREGEN_FLOAT32 : CORREGEN_FLOAT64;
        values = cells;
        row_stride = row_step;
        column_stride = column_step;
    }

    // An Eigen matrix, array, map or block, in either order.
    template <class Dense, class = decltype(std::declval<const Dense &>().colStride())>
    Matrix(const Dense &m) : Matrix(m.data(), m.rows(), m.cols(), m.rowStride(), m.colStride())
    {}

    // Rows of `width` cells, one after another in a span, vector or array.
    template <class Range, class = decltype(std::data(std::declval<const Range &>()))>
    Matrix(const Range &cells, int64_t width) : Matrix(std::data(cells), 0, width, width, 1)
    {
        const auto count = static_cast<int64_t>(std::size(cells));
        if (width <= 0 || count % width != 0)
            throw Error(CORREGEN_ERROR_ARGUMENT, "the cells do not make whole rows of that width");
        rows = count / width;
    }

    template <class Real>
    static Matrix csr(const Real *cells, const int32_t *indices, const int64_t *starts,
                      int64_t height, int64_t width)
    {
        Matrix sparse(cells, height, width, 0, 0);
        sparse.kind = CORREGEN_CSR;
        sparse.column_indices = indices;
        sparse.row_starts = starts;
        return sparse;
    }
};

using Views = std::vector<Matrix>;

namespace detail {

inline std::vector<const corregen_matrix *> pointers_to(const Views &views)
{
    std::vector<const corregen_matrix *> pointers;
    pointers.reserve(views.size());
    for (const Matrix &view : views)
        pointers.push_back(&view);
    return pointers;
}

inline std::vector<const char *> pointers_to(const std::vector<std::string> &names)
{
    std::vector<const char *> pointers;
    pointers.reserve(names.size());
    for (const std::string &name : names)
        pointers.push_back(name.c_str());
    return pointers;
}

template <class Item> const Item *one_for_each(const std::vector<Item> &items, int64_t count)
{
    if (int64_t(items.size()) != count)
        throw Error(CORREGEN_ERROR_ARGUMENT, "a vector has the wrong number of entries");
    return items.data();
}

template <class Function, class Handle>
void save(Function function, Handle handle, std::ostream &out)
{
    corregen_writer writer = CORREGEN_INIT(writer);
    writer.user = &out;
    writer.write = [](void *user, const void *bytes, size_t count) {
        return guard([&] {
            std::ostream &stream = *static_cast<std::ostream *>(user);
            stream.write(static_cast<const char *>(bytes), static_cast<std::streamsize>(count));
            return stream.flush() ? CORREGEN_OK : CORREGEN_ERROR_IO;
        });
    };
    check(function(handle, &writer));
}

template <class Handle, class Function, class... Arguments>
Owned<Handle> load(Function function, std::istream &in, Arguments... arguments)
{
    corregen_reader reader = CORREGEN_INIT(reader);
    reader.user = in.rdbuf(); // unlike the stream, it does not take the end for a failure
    reader.read = [](void *user, void *bytes, size_t capacity, size_t *count) {
        return guard([&] {
            *count = static_cast<size_t>(static_cast<std::streambuf *>(user)->sgetn(
                static_cast<char *>(bytes), static_cast<std::streamsize>(capacity)));
            return CORREGEN_OK;
        });
    };
    if (!in)
        throw Error(CORREGEN_ERROR_IO, "the stream cannot be read");
    return make<Handle>(function, &reader, arguments...);
}

} // namespace detail

// Checked views. Copies share the handle; the numbers stay the host's.
class Data {
public:
    Data(std::initializer_list<Matrix> views) : Data(Views(views)) {}
    Data(const Views &views)
        : views_(static_cast<int32_t>(views.size())),
          handle_(make<corregen_data>(corregen_data_create, detail::pointers_to(views).data(),
                                      views_, nullptr)),
          rows_(views.front().rows)
    {}

    // Rows on request: `Matrix read(int32_t view, const int64_t *rows, int64_t count)`.
    template <class Read>
    Data(int64_t rows, const std::vector<int64_t> &columns, Read read)
        : views_(static_cast<int32_t>(columns.size())),
          read_(std::make_shared<Read>(std::move(read))), rows_(rows)
    {
        corregen_source source = CORREGEN_INIT(source);
        source.user = read_.get();
        source.rows = rows;
        source.views = views_;
        source.columns = columns.data();
        source.read = [](void *user, int32_t view, const int64_t *wanted, int64_t count,
                         corregen_matrix *batch) {
            return detail::guard([&] {
                *batch = Matrix((*static_cast<Read *>(user))(view, wanted, count));
                return CORREGEN_OK;
            });
        };
        handle_ = make<corregen_data>(corregen_data_create_streamed, &source, nullptr);
    }

    // `batch` has an index into `names` for each row, or -1.
    Data &set_batches(const std::vector<int32_t> &batch, const std::vector<std::string> &names)
    {
        check(corregen_data_set_batches(get(), detail::one_for_each(batch, rows_),
                                        detail::pointers_to(names).data(), int32_t(names.size())));
        *batches_ = names.size();
        return *this;
    }

    size_t batches() const { return *batches_; }
    int64_t rows() const { return rows_; }
    int32_t views() const { return views_; }
    corregen_data *get() const { return handle_.get(); }

private:
    int32_t views_;
    std::shared_ptr<void> read_;
    std::shared_ptr<corregen_data> handle_;
    int64_t rows_;
    std::shared_ptr<size_t> batches_ = std::make_shared<size_t>();
};

class Settings {
public:
    Settings() : Settings(nullptr) {}
    explicit Settings(const corregen_settings *original)
        : handle_(make<corregen_settings>(corregen_settings_copy, original, nullptr))
    {}
    Settings(const Settings &other) : Settings(other.get())
    {
        watcher_ = other.watcher_;
        scorer_ = other.scorer_;
    }
    Settings(Settings &&) noexcept = default;
    Settings &operator=(const Settings &other) { return *this = Settings(other); }
    Settings &operator=(Settings &&) noexcept = default;

    Settings &set(const std::string &key, const std::string &value)
    {
        return checked(corregen_settings_set(get(), key.c_str(), value.c_str()));
    }
    template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
    Settings &set(const std::string &key, Number value)
    {
        return checked(corregen_settings_set_number(get(), key.c_str(), double(value)));
    }
    Settings &preset(const std::string &name)
    {
        return checked(corregen_settings_preset(get(), name.c_str()));
    }
    // `auto`.
    Settings &choose(const Data &data)
    {
        return checked(corregen_settings_auto(get(), data.get()));
    }

    // `progress(const char *stage, double done)`. Copies of the settings share it.
    template <class Progress> Settings &watch(Progress progress)
    {
        watcher_ = std::make_shared<Progress>(std::move(progress));
        corregen_watcher watcher = CORREGEN_INIT(watcher);
        watcher.user = watcher_.get();
        watcher.progress = [](void *user, const char *stage, double done) {
            return detail::report(*static_cast<Progress *>(user), stage, done);
        };
        return checked(corregen_settings_watch(get(), &watcher));
    }

    // `float score(int32_t view, int64_t row, int64_t other_row)`. Copies of the settings share it.
    template <class Score> Settings &score_with(Score score)
    {
        scorer_ = std::make_shared<Score>(std::move(score));
        corregen_scorer scorer = CORREGEN_INIT(scorer);
        scorer.user = scorer_.get();
        scorer.score = [](void *user, int32_t view, const int64_t *rows, const int64_t *others,
                          int64_t count, float *scores) {
            return detail::guard([&] {
                for (int64_t k = 0; k < count; k++)
                    scores[k] = float((*static_cast<Score *>(user))(view, rows[k], others[k]));
                return CORREGEN_OK;
            });
        };
        return checked(corregen_settings_score_with(get(), &scorer));
    }

    std::string text(const std::string &key) const
    {
        char value[CORREGEN_SETTING_CAPACITY];
        check(corregen_settings_get(get(), key.c_str(), value, sizeof value));
        return value;
    }
    corregen_settings *get() const { return handle_.get(); }

private:
    Settings &checked(corregen_status status)
    {
        check(status);
        return *this;
    }

    Owned<corregen_settings> handle_;
    std::shared_ptr<void> watcher_, scorer_;
};

// Which results to compute, joined by |.
enum Want : unsigned {
    CLUSTERS = 1,
    PAIRS = 2,
    EMBEDDING = 4
};

// The arrays of a corregen_results. Those that were not wanted are empty.
struct Results {
    std::vector<int32_t> cluster;
    std::vector<float> confidence;

    // Rows x views.
    std::vector<float> match_probability, unalignable, partner_probability, runner_up_probability;
    std::vector<int64_t> best_partner, partner, related, change_group, runner_up;
    std::vector<int32_t> finding, cause;

    std::vector<int32_t> at_fault, link;
    std::vector<double> mismatch_rate, mismatch_interval, similar_swap_recall;
    std::vector<uint8_t> mismatch_rate_reliable, link_verified;
    std::vector<corregen_slip> slips;

    std::vector<float> embedding; // rows x embedding_columns
    int64_t embedding_columns = 0;

    std::vector<uint8_t> unfamiliar; // these three come with CLUSTERS
    std::vector<int32_t> label;
    std::vector<float> label_probability;
    std::vector<int32_t> batch_state;
    std::vector<double> batch_mismatch_rate, batch_mismatch_interval;
};

// Rows x views: the row of each view that a sample should have, or -1.
inline std::vector<int64_t> plan_repair(const Results &r, const std::vector<uint8_t> &accepted = {})
{
    const auto pairs = int64_t(r.at_fault.size() * r.link.size());
    corregen_results found = CORREGEN_INIT(found);
    found.partner = const_cast<int64_t *>(detail::one_for_each(r.partner, pairs));
    found.finding = const_cast<int32_t *>(detail::one_for_each(r.finding, pairs));
    found.at_fault = const_cast<int32_t *>(r.at_fault.data());
    std::vector<int64_t> sources(r.partner.size());
    check(corregen_plan_repair(&found, int64_t(r.at_fault.size()), int32_t(r.link.size()),
                               accepted.empty() ? nullptr : detail::one_for_each(accepted, pairs),
                               nullptr, sources.data()));
    return sources;
}

namespace detail {

struct Shape {
    int64_t rows;
    size_t views;
    size_t batches;
};

inline Shape shape_of(const Data &data)
{
    return {data.rows(), size_t(data.views()), data.batches()};
}

// Makes room for what is wanted, and has `call` fill it.
template <class Call> Results collect(Shape shape, unsigned want, Call call)
{
    const auto [rows, views, batches] = shape;
    const size_t height = rows > 0 && rows <= CORREGEN_MAX_ROWS ? static_cast<size_t>(rows) : 0;
    const auto room = [want](Want part, auto &array, size_t count) {
        array.resize(want & part ? count : 0);
        return array.empty() ? nullptr : array.data();
    };
    Results r;
    corregen_results c = CORREGEN_INIT(c);
    c.cluster = room(CLUSTERS, r.cluster, height);
    c.confidence = room(CLUSTERS, r.confidence, height);
    c.match_probability = room(PAIRS, r.match_probability, height * views);
    c.unalignable = room(PAIRS, r.unalignable, height * views);
    c.partner_probability = room(PAIRS, r.partner_probability, height * views);
    c.best_partner = room(PAIRS, r.best_partner, height * views);
    c.partner = room(PAIRS, r.partner, height * views);
    c.finding = room(PAIRS, r.finding, height * views);
    c.at_fault = room(PAIRS, r.at_fault, height);
    c.mismatch_rate = room(PAIRS, r.mismatch_rate, views);
    c.mismatch_interval = room(PAIRS, r.mismatch_interval, 2 * views);
    c.mismatch_rate_reliable = room(PAIRS, r.mismatch_rate_reliable, views);
    c.cause = room(PAIRS, r.cause, height * views);
    c.related = room(PAIRS, r.related, height * views);
    c.change_group = room(PAIRS, r.change_group, height * views);
    c.runner_up = room(PAIRS, r.runner_up, height * views);
    c.runner_up_probability = room(PAIRS, r.runner_up_probability, height * views);
    c.link = room(PAIRS, r.link, views);
    c.link_verified = room(PAIRS, r.link_verified, views);
    c.similar_swap_recall = room(PAIRS, r.similar_swap_recall, views);
    c.unfamiliar = room(CLUSTERS, r.unfamiliar, height);
    c.label = room(CLUSTERS, r.label, height);
    c.label_probability = room(CLUSTERS, r.label_probability, height);
    c.batch_state = room(Want(CLUSTERS | PAIRS), r.batch_state, batches);
    c.batch_mismatch_rate = room(PAIRS, r.batch_mismatch_rate, batches * views);
    c.batch_mismatch_interval = room(PAIRS, r.batch_mismatch_interval, 2 * batches * views);
    c.user = &r;
    if (want & PAIRS)
        c.take_slip = [](void *user, const corregen_slip *slip) {
            return guard([&] {
                static_cast<Results *>(user)->slips.push_back(*slip);
                return CORREGEN_OK;
            });
        };
    if (want & EMBEDDING)
        c.take_embedding = [](void *user, int64_t, int64_t count, int64_t width,
                              const float *block) {
            return guard([&] {
                Results &taker = *static_cast<Results *>(user);
                taker.embedding.insert(taker.embedding.end(), block, block + count * width);
                taker.embedding_columns = width;
                return CORREGEN_OK;
            });
        };
    call(&c);
    return r;
}

// For a C function that ends in the results and a new handle.
template <class Fitted, class Handle, class Function, class... Arguments>
std::pair<Fitted, Results> fit(Shape shape, unsigned want, Function function,
                               Arguments... arguments)
{
    Owned<Handle> handle;
    Results results = collect(shape, want, [&](const corregen_results *c) {
        handle = make<Handle>(function, arguments..., c);
    });
    return {Fitted(std::move(handle)), std::move(results)};
}

} // namespace detail

class Model {
public:
    explicit Model(Owned<corregen_model> handle) : handle_(std::move(handle)) {}

    // `clusters` may be 0, as for corregen_fit.
    static std::pair<Model, Results> fit(const Views &views, int32_t clusters,
                                         const Settings &settings = {},
                                         unsigned want = CLUSTERS | PAIRS)
    {
        return detail::fit<Model, corregen_model>(
            {views.empty() ? 0 : views.front().rows, views.size(), 0}, want, corregen_fit,
            detail::pointers_to(views).data(), static_cast<int32_t>(views.size()), clusters,
            settings.get(), nullptr);
    }
    // For data with batches, or from a source.
    static std::pair<Model, Results> fit_data(const Data &data, int32_t clusters,
                                              const Settings &settings = {},
                                              unsigned want = CLUSTERS | PAIRS)
    {
        return detail::fit<Model, corregen_model>(detail::shape_of(data), want, corregen_fit_data,
                                                  data.get(), clusters, settings.get(), nullptr);
    }
    // `label` has an index into `names` for each row, or -1.
    void keep_labels(const Data &data, const std::vector<int32_t> &label,
                     const std::vector<std::string> &names, const Settings &settings = {})
    {
        check(corregen_model_keep_labels(
            get(), data.get(), detail::one_for_each(label, data.rows()),
            detail::pointers_to(names).data(), int32_t(names.size()), settings.get()));
    }
    Results predict(const Data &data, const Settings &settings = {},
                    unsigned want = CLUSTERS | PAIRS) const
    {
        return detail::collect(detail::shape_of(data), want, [&](auto results) {
            check(corregen_model_predict(get(), data.get(), settings.get(), results));
        });
    }
    void cut(int32_t clusters) { check(corregen_model_cut(get(), clusters)); }
    corregen_model_info info() const
    {
        corregen_model_info description = CORREGEN_INIT(description);
        check(corregen_model_describe(get(), &description));
        return description;
    }

    void save(const std::string &path) const
    {
        check(corregen_model_save_file(get(), path.c_str()));
    }
    void save(std::ostream &out) const { detail::save(corregen_model_save, get(), out); }
    static Model load(const std::string &path)
    {
        return Model(
            make<corregen_model>(corregen_model_load_file, path.c_str(), nullptr, nullptr));
    }
    static Model load(std::istream &in)
    {
        return Model(detail::load<corregen_model>(corregen_model_load, in, nullptr, nullptr));
    }
    corregen_model *get() const { return handle_.get(); }

private:
    Owned<corregen_model> handle_;
};

class Audit {
public:
    explicit Audit(Owned<corregen_audit> handle) : handle_(std::move(handle)) {}

    static std::pair<Audit, Results> fit(const Data &data, const Settings &settings = {})
    {
        return detail::fit<Audit, corregen_audit>(detail::shape_of(data), PAIRS, corregen_audit_fit,
                                                  data.get(), settings.get(), nullptr);
    }
    Results judge(const Data &data, const Settings &settings = {}) const
    {
        return detail::collect(detail::shape_of(data), PAIRS, [&](auto results) {
            check(corregen_audit_judge(get(), data.get(), settings.get(), results));
        });
    }

    void save(const std::string &path) const
    {
        check(corregen_audit_save_file(get(), path.c_str()));
    }
    void save(std::ostream &out) const { detail::save(corregen_audit_save, get(), out); }
    static Audit load(const std::string &path)
    {
        return Audit(make<corregen_audit>(corregen_audit_load_file, path.c_str(), nullptr));
    }
    static Audit load(std::istream &in)
    {
        return Audit(detail::load<corregen_audit>(corregen_audit_load, in, nullptr));
    }
    corregen_audit *get() const { return handle_.get(); }

private:
    Owned<corregen_audit> handle_;
};

// `known` has a row of each pile for each pair that is known to be right.
inline Results match(const Matrix &first, const Matrix &second,
                     const std::vector<std::array<int64_t, 2>> &known = {},
                     const Settings &settings = {})
{
    return detail::collect({first.rows, 2, 0}, PAIRS | EMBEDDING, [&](auto results) {
        check(corregen_match(&first, &second, known.empty() ? nullptr : known[0].data(),
                             int64_t(known.size()), settings.get(), nullptr, results, nullptr));
    });
}

// Keeps its data and the settings' watcher alive.
class Trainer {
public:
    explicit Trainer(Data data, Settings settings = {})
        : data_(std::move(data)), settings_(std::move(settings)),
          handle_(make<corregen_trainer>(corregen_trainer_create, settings_.get(), data_.get(),
                                         nullptr, nullptr))
    {}
    // Resumes a checkpoint.
    Trainer(const std::string &path, Data data, Settings settings = {})
        : data_(std::move(data)), settings_(std::move(settings)),
          handle_(make<corregen_trainer>(corregen_trainer_load_file, path.c_str(), settings_.get(),
                                         data_.get(), nullptr, nullptr))
    {}

    void run() { check(corregen_trainer_run(get())); }
    std::pair<Model, Results> finish(unsigned want = CLUSTERS | PAIRS)
    {
        return detail::fit<Model, corregen_model>(detail::shape_of(data_), want,
                                                  corregen_trainer_finish, get());
    }
    corregen_progress progress() const
    {
        corregen_progress state = CORREGEN_INIT(state);
        check(corregen_trainer_progress(get(), &state));
        return state;
    }
    void save(const std::string &path) const
    {
        check(corregen_trainer_save_file(get(), path.c_str()));
    }
    corregen_trainer *get() const { return handle_.get(); }

private:
    Data data_;
    Settings settings_;
    Owned<corregen_trainer> handle_;
};

} // namespace corregen

#endif
