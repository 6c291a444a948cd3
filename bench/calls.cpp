// The C++ side of calls.py: `calls NAME COUNT` times that call for so many runs, which the file
// "runs" holds as rows of doubles. It prints the seconds as calls.py does.
#include <chrono>
#include <fstream>
#include <iostream>
#include <map>
#include <string>

#include "bayeschaos/bayeschaos.hpp"

namespace {

using namespace bayeschaos;

constexpr Index size = 8;

double seconds_of(const std::string& name, Index count) {
  Points runs(count, size + 1);
  std::ifstream("runs", std::ios::binary)
      .read(reinterpret_cast<char*>(runs.data()),
            static_cast<std::streamsize>(runs.size() * sizeof(double)));
  std::vector<std::pair<std::string, Law>> laws;
  laws.reserve(size);
  for (Index k = 0; k < size; ++k) laws.emplace_back("x" + std::to_string(k), Law::uniform(0, 1));
  const Inputs inputs(laws);
  const Points x = inputs.sample(20'000);
  const auto fitted = [&] { return fit(inputs, runs.leftCols(size), runs.col(size)); };
  const Posterior post = fitted();
  CalibrateOptions known;
  known.noise = Vector::Constant(1, 0.02);
  const std::map<std::string, std::function<void()>> calls{
      {"fit", fitted},
      {"call", [&] { post(x); }},
      {"predict", [&] { post.predict(x).interval(); }},
      {"sobol", [&] { post.sobol().each(); }},
      {"quantile", [&] { quantile(post, Vector{{0.05, 0.5, 0.95}}); }},
      {"density", [&] { density(post, Vector::LinSpaced(101, 0.8, 4)); }},
      {"main_effect", [&] { main_effect(post, 0, Vector::LinSpaced(31, 0.005, 0.995)); }},
      {"failure", [&] { failure(post, {{0, {-HUGE_VAL, 4.3}}}); }},
      {"leave_one_out", [&] { post.leave_one_out(); }},
      {"update", [&] { post.update(x.topRows(1), post(x.topRows(1)), {}, Refit::none); }},
      {"suggest", [&] { suggest(post, 5); }},
      {"calibrate", [&] { calibrate(post, Matrix::Constant(1, 1, 2), known); }},
      {"save_load",
       [&] {
         save(post, "m");
         load("m");
       }},
  };
  const auto start = std::chrono::steady_clock::now();
  calls.at(name)();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main(int count, char** words) {
  try {
    if (count != 3) throw std::invalid_argument("give a call's name and the number of runs");
    std::cout << "[" << seconds_of(words[1], std::stol(words[2])) << ", 0]\n";
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}
