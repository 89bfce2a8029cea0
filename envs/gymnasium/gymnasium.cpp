#include "envs/gymnasium/gymnasium.hpp"

#include <atomic>
#include <cstdio>
#include <mutex>
#include <nlohmann/json.hpp>
#include <utility>

#include "envs/gymnasium/worker.hpp"
#include "envs/images.hpp"
#include "envs/stateful.hpp"

namespace tapewalk {
namespace {

using Json = nlohmann::json;
using Request = Worker::Request;

// An environment without a time limit is expected to end its episodes well before this.
constexpr int longest_episode = 10'000;

std::string_view bytes_of(std::span<const double> numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()};
}

// Takes so many bytes off the front, or as many as fill `numbers`.
std::string_view take(std::string_view& bytes, std::size_t count) {
  require(bytes.size() >= count, "Python's reply is too short");
  return std::exchange(bytes, bytes.substr(count)).substr(0, count);
}
void take(std::string_view& bytes, std::span<double> numbers) {
  take(bytes, numbers.size_bytes())
      .copy(reinterpret_cast<char*>(numbers.data()), numbers.size_bytes());
}

// Workers between jobs. Starting Python takes longer than many an evaluation, so they are kept.
class Pool {
 public:
  explicit Pool(std::string python) : python_(std::move(python)) {}

  std::unique_ptr<Worker> borrow() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return std::make_unique<Worker>(python_);
    std::unique_ptr<Worker> worker = std::move(idle_.back());
    idle_.pop_back();
    return worker;
  }

  void give_back(std::unique_ptr<Worker> worker) {
    const std::lock_guard lock(mutex_);
    if (worker->is_usable()) idle_.push_back(std::move(worker));
  }

 private:
  std::string python_;
  std::vector<std::unique_ptr<Worker>> idle_;
  std::mutex mutex_;
};

// The copies in one worker. Steps and resets wait here until the answer to one is needed, and then
// all go at once. worker.py describes the rows.
class Group {
 public:
  Group(Pool& pool, int count, const EnvironmentSpec& spec)
      : pool_(pool),
        worker_(pool.borrow()),
        row_size_(2 + spec.actions.numbers()),
        answers_(count) {}
  ~Group() { pool_.give_back(std::move(worker_)); }

  Worker& worker() { return *worker_; }

  void ask(int copy, double seed, std::span<const Real> action) {
    rows_.insert(rows_.end(), {static_cast<double>(copy), seed});
    rows_.insert(rows_.end(), action.begin(), action.end());
    rows_.resize(rows_.size() + row_size_ - 2 - action.size());
  }

  std::string_view answer(int copy) {
    if (!rows_.empty()) {
      Worker::Reply reply = worker_->try_to_ask(Request::advance, bytes_of(rows_));
      for (std::size_t row = 0; row < rows_.size(); row += row_size_) {
        double size = 0;
        if (!reply.bytes.empty()) take(reply.bytes, {&size, 1});
        answers_[static_cast<int>(rows_[row])] = take(reply.bytes, static_cast<std::size_t>(size));
      }
      problem_ = reply.problem;
      rows_.clear();
    }
    require(!answers_[copy].empty(), "{}", problem_);
    return answers_[copy];
  }

 private:
  Pool& pool_;
  std::unique_ptr<Worker> worker_;
  std::size_t row_size_;
  std::vector<double> rows_;
  std::vector<std::string> answers_;
  std::string problem_;
};

class RemoteCopy : public RunningCopy {
 public:
  RemoteCopy(std::shared_ptr<Group> group, int copy, const EnvironmentSpec& spec, Watched watched)
      : group_(std::move(group)), copy_(copy), spec_(spec), watched_(watched) {}

  void announce(Action action) override { group_->ask(copy_, -1, action.values); }
  void announce_reset(std::uint64_t seed) override {
    group_->ask(copy_, static_cast<double>(seed), {});
    announced_seed_ = seed;
  }

  void reset(std::uint64_t seed, State state) override {
    if (announced_seed_ != seed) announce_reset(seed);
    announced_seed_.reset();
    length_ = 0;
    read_answer(state);
  }

  Step step(State state, Action /*announced*/) override {
    const Step result = read_answer(state);
    require(spec_.has_time_limit || ++length_ < longest_episode,
            "it has no time limit, and this episode does not end. Give it one, as in --env-option "
            "max_episode_steps=1000");
    return result;
  }

  Info info() override {
    return info_.empty() ? Info{} : Json::parse(std::string_view(info_)).get<Info>();
  }

  RgbImage render() override {
    if (watched_ == Watched::no) return {};
    const double request[] = {static_cast<double>(copy_)};
    std::string_view reply = group_->worker().ask(Request::render, bytes_of(request));
    double sides[2];
    take(reply, sides);
    const auto size = static_cast<std::size_t>(3 * sides[0] * sides[1]);
    return {static_cast<int>(sides[0]), static_cast<int>(sides[1]),
            std::string(reply.substr(0, size)), std::string(reply.substr(size))};
  }

 private:
  Step read_answer(State state) {
    std::string_view answer = group_->answer(copy_);
    double outcome[2];
    take(answer, outcome);
    const std::string_view pixels = take(answer, spec_.is_byte_image ? spec_.observation_size : 0);
    std::copy_n(reinterpret_cast<const std::uint8_t*>(pixels.data()), pixels.size(), state.begin());
    take(answer, state.subspan(pixels.size()));
    info_ = answer;
    return {outcome[0], static_cast<Ending>(outcome[1])};
  }

  std::shared_ptr<Group> group_;
  int copy_, length_ = 0;
  const EnvironmentSpec& spec_;
  Watched watched_;
  std::optional<std::uint64_t> announced_seed_;
  std::string info_;
};

// Choices always have a mask, since any step may give one. The state is the observation and that.
EnvironmentSpec spec_from(const Json& request, const Json& description) {
  EnvironmentSpec spec{
      .name = "gym:" + request.at("id").get<std::string>(),
      .observation_size = description.at("size").get<int>(),
      .actions = description.contains("low")
                     ? ActionSpace::continuous(description.at("low").get<std::vector<double>>(),
                                               description.at("high").get<std::vector<double>>())
                     : ActionSpace::multi_discrete(description.at("counts")).masked(),
      .time_limit = static_cast<int>(
          std::clamp(description.value("time_limit", double{longest_episode}), 0.0, 2e9)),
      .cells = description.value("cells", 0),
      .observation_shape = description.value("shape", std::vector<int>()),
      .observation_names = description.value("names", std::vector<std::string>()),
      .options = request.at("options").get<Choices>(),
      .source_hash = description.at("source_hash").get<std::string>(),
      .has_time_limit = description.contains("time_limit"),
      .observation_keys = description.value("keys", ""),
      .layout = description.at("layout").get<std::string>()};
  if (description.contains("is_image")) {
    declare_image(spec);
  } else {
    require(!spec.options.contains(image_layout),
            "{}: image_layout has no effect, since it shows no images of bytes", spec.name);
  }
  if (description.contains("solved_at")) spec.solved_at = description.at("solved_at").get<double>();
  spec.state_size = spec.observation_size + (spec.actions.has_mask ? spec.actions.size : 0);
  return spec;
}

class Gymnasium : public StatefulEnvironment {
 public:
  Gymnasium(Json request, const Json& description, std::string python, std::unique_ptr<Pool> pool)
      : StatefulEnvironment(spec_from(request, description)),
        request_(std::move(request)),
        python_(std::move(python)),
        pool_(std::move(pool)),
        watched_pool_(std::make_unique<Pool>(python_)),
        renders_(description.at("renders").get<bool>()) {}

  std::unique_ptr<RunningCopy> make_copy() const override {
    return std::move(open(1, Watched::no)[0]);
  }

  // Rendering often lacks a library or a display, and may then crash. The replay goes on without.
  RunningCopies make_copies(int count, Watched watched) const override {
    if (watched == Watched::no || !renders_) return open(count, Watched::no);
    try {
      RunningCopies copies = open(count, Watched::yes);
      std::vector<double> state(spec().state_size);
      copies[0]->reset(0, state);
      copies[0]->render();
      return copies;
    } catch (const Error& error) {
      const std::string_view problem = error.what();
      if (renders_.exchange(false)) {
        fmt::print(stderr, "{} cannot draw itself here, so its observations are shown: {}\n",
                   spec().name, problem.substr(problem.rfind('\n') + 1));
      }
      return open(count, Watched::no);
    }
  }

  void observe(std::span<const double> state, std::span<Real> observation) const override {
    if (spec().is_byte_image) return read_image(spec(), state, observation);
    std::copy_n(state.begin(), observation.size(), observation.begin());
  }

  void mask(std::span<const double> state, std::span<bool> legal) const override {
    std::ranges::transform(state.last(legal.size()), legal.begin(),
                           [](double x) { return x != 0; });
  }

  // Python knows which options there are, so any name passes here.
  std::shared_ptr<Environment> remake(Fields& fields) const override {
    Choices options = spec().options;
    for (const auto& option : fields.sources().back().choices) {
      fields.add({option.first, "A keyword argument of gymnasium.make", Field::Kind::text, ""},
                 [&](const std::string& text) { return options[option.first] = text; });
    }
    return make_gymnasium(request_.at("id").get<std::string>(), options, python_);
  }

 private:
  RunningCopies open(int count, Watched watched) const {
    const auto group =
        std::make_shared<Group>(watched == Watched::yes ? *watched_pool_ : *pool_, count, spec());
    Json request = request_;
    request["count"] = count;
    request["watched"] = watched == Watched::yes;
    request["in_bytes"] = spec().is_byte_image;
    group->worker().ask(Request::open, request.dump());
    RunningCopies copies(count);
    for (int i = 0; i < count; ++i) {
      copies[i] = std::make_unique<RemoteCopy>(group, i, spec(), watched);
    }
    return copies;
  }

  Json request_;
  std::string python_;
  std::unique_ptr<Pool> pool_, watched_pool_;
  mutable std::atomic<bool> renders_;
};

}  // namespace

std::shared_ptr<Environment> make_gymnasium(const std::string& id, const Choices& options,
                                            const std::string& python) {
  const Json request{{"id", id}, {"options", options}};
  auto pool = std::make_unique<Pool>(python);
  const Json description = with_context("gym:" + id, [&] {
    require(!options.contains("render_mode"), "leave out render_mode, which a replay sets itself");
    std::unique_ptr<Worker> worker = pool->borrow();
    Json reply = Json::parse(worker->ask(Request::describe, request.dump()));
    pool->give_back(std::move(worker));
    return reply;
  });
  return std::make_shared<Gymnasium>(request, description, python, std::move(pool));
}

// Gymnasium's GymV21Environment and GymV26Environment pass one of their options on to gym.make.
bool imports_a_module(std::string_view id) {
  return id.find(':') != std::string_view::npos || id.starts_with("GymV2");
}

}  // namespace tapewalk
