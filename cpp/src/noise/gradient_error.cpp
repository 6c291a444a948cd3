#include "noise/gradient_error.hpp"

#include "support/message.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

struct GradientSizes {
  GradientSizes(const Data& data, const Seen& seen)
      : inputs(data.rows.input.begin() + data.rows.x.rows(),
               data.rows.input.begin() + data.rows.x.rows() + data.slopes()),
        marks(Matrix::Zero(data.rows.size(), data.rows.inputs.size())) {
    const std::vector<Index> sites(data.rows.place.begin() + data.rows.x.rows(),
                                   data.rows.place.begin() + data.rows.x.rows() + data.slopes());
    const Eigen::ArrayXd squares = data.of_slopes(seen.values).array().square();
    gained = static_cast<double>((squares > 0).count());
    // If they are all zero, their error is measured against the output's own spread.
    overall = std::max(squares.mean(), (gained > 0 ? 1e-4 : 1) / static_cast<double>(marks.cols()));
    // A floor keeps an input or a run whose gradient is zero from counting as exact.
    const auto means = [&](const std::vector<Index>& owners, Index count,
                           double floor) -> Eigen::ArrayXd {
      Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(count);
      Eigen::ArrayXd counts = sums;
      for (Index k = 0; k < squares.size(); ++k) {
        sums[owners[k]] += squares[k];
        ++counts[owners[k]];
      }
      return sums / counts.max(1.0) / overall + floor;
    };
    by_input = means(inputs, marks.cols(), 1e-6);
    log_input = by_input(inputs).log();
    log_run = means(sites, data.sites.size(), marks.cols() > 2 ? 0.01 : 0.3)(sites).log();
    for (Index k = 0; k < squares.size(); ++k) data.of_slopes(marks)(k, inputs[k]) = 1;
  }

  Vector scatter(const GradientError& error) const {
    return error.scatter * overall *
           (error.input_power * log_input + error.run_power * log_run).exp();
  }
  Vector biases(const GradientError& error) const {
    return error.bias * overall * (1 + by_input) / 2;
  }

  std::vector<Index> inputs;  // Of each entry.
  Matrix marks;               // (rows, inputs) 1 where a row is an entry in that input.
  double gained;              // How many entries a gain changes.
  double overall;             // Their mean square.
  // The mean squares in each input, and the logarithms of those in each entry's input and run, over
  // the overall one.
  Eigen::ArrayXd by_input;
  Eigen::ArrayXd log_input;
  Eigen::ArrayXd log_run;
};

class GradientErrorPrior final : public Hyperprior {
 public:
  GradientErrorPrior(GradientSizes sizes, double sign) : sizes_(std::move(sizes)), sign_(sign) {}

  Index size() const override { return count; }
  Vector step_scales() const override { return Vector::Zero(count); }

  Vector start(Start kind) const override {
    Vector z = Vector::Zero(count);
    z[scatter] = z[bias] = kind == Start::rough ? 1 : -0.7;
    return z;
  }

  void decode(const Vector& z, double, const DrawNumber*, Parts& parts) const override {
    parts.noises.push_back(std::make_shared<GradientError>(error_at(z)));
  }

  std::unique_ptr<Contribution> contribution(const Data& data, const Rows&,
                                             const Execution&) const override {
    return std::make_unique<Work>(*this, data);
  }

 private:
  enum : std::uint8_t { scatter, bias, gain, input_power, run_power, count };
  static constexpr VariancePrior share_prior{-5, 2, 0.3, 7};
  static constexpr double power_std = 0.3;

  GradientError error_at(const Vector& z) const {
    GradientError error;
    error.bias = share_prior.at(z[bias]);
    error.log_gain = std::sqrt(error.bias) * z[gain];
    error.scatter = share_prior.at(z[scatter]);
    error.input_power = 0.5 + power_std * z[input_power];
    error.run_power = 0.5 + power_std * z[run_power];
    error.sign = sign_;
    return error;
  }

  struct Work final : Contribution {
    Work(const GradientErrorPrior& prior, const Data& data) : prior(prior), data(data) {}

    void add(const Vector& z, double, Sum& sum) override {
      error = prior.error_at(z);
      data.of_slopes(sum.diagonal) += variances = prior.sizes_.scatter(error);
      data.of_slopes(sum.gain) *= error.sign * std::exp(-error.log_gain);
      sum.blocks.push_back(biases = {&prior.sizes_.marks, prior.sizes_.biases(error)});
      sum.energy += prior.sizes_.gained * error.log_gain;
    }

    double pull_back(const Vector& z, Adjoint& adjoint, VectorRef by_z) override {
      const Eigen::ArrayXd by_scatter = data.of_slopes(adjoint.diagonal).cwiseProduct(variances);
      const double by_log_gain = prior.sizes_.gained - data.of_slopes(adjoint.log_gain).sum();
      by_z[scatter] += by_scatter.sum() * share_prior.slope(z[scatter]);
      by_z[bias] += (adjoint.of(biases).sum() + by_log_gain * error.log_gain / 2) *
                    share_prior.slope(z[bias]);
      by_z[gain] += by_log_gain * std::sqrt(error.bias);
      by_z[input_power] += power_std * (by_scatter * prior.sizes_.log_input).sum();
      by_z[run_power] += power_std * (by_scatter * prior.sizes_.log_run).sum();
      return 0;
    }

    const GradientErrorPrior& prior;
    const Data& data;
    GradientError error;
    Vector variances;
    FeatureBlock biases{};
  };

  GradientSizes sizes_;
  double sign_;
};

}  // namespace

std::shared_ptr<const NoisePart> GradientError::from(const Vector& numbers) {
  auto error = std::make_shared<GradientError>();
  std::tie(error->log_gain, error->bias, error->scatter, error->input_power, error->run_power,
           error->sign) =
      std::tie(numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5]);
  require(error->bias >= 0 && error->scatter >= 0, "a variance is negative");
  return error;
}

void GradientError::write(Writer& out) const {
  out.matrix(Vector{{log_gain, bias, scatter, input_power, run_power, sign}});
}

double GradientError::share() const {
  return std::sqrt(scatter + bias + std::pow(sign * std::exp(-log_gain) - 1, 2));
}

void GradientError::add(const Data& data, const Seen& seen, RowErrors& errors) const {
  if (data.slopes() == 0) return;
  const GradientSizes sizes(data, seen);
  data.of_slopes(errors.variance) += sizes.scatter(*this);
  data.of_slopes(errors.gain) *= sign * std::exp(-log_gain);
  errors.common.conservativeResize(Eigen::NoChange, errors.common.cols() + sizes.marks.cols());
  errors.common.rightCols(sizes.marks.cols()) =
      sizes.marks * sizes.biases(*this).cwiseSqrt().asDiagonal();
}

std::shared_ptr<const Hyperprior> gradient_error_prior(const Data& data, const Seen& seen,
                                                       double sign) {
  return std::make_shared<GradientErrorPrior>(GradientSizes(data, seen), sign);
}

bool gradients_seem_flipped(const Data& data) {
  const Sites& sites = data.sites;
  if (data.slopes() == 0 || sites.size() < 3) return false;
  const Matrix slopes = sites.slopes.array().isNaN().select(0, sites.slopes);
  const Matrix t = data.rows.t.topRows(sites.size());
  double agreement = 0;
  for (const Index site : thin(sites.size(), 200)) {
    Vector distances = dense::row_squares(t.rowwise() - t.row(site));
    distances[site] = HUGE_VAL;
    Index next = 0;
    distances.minCoeff(&next);
    agreement += (sites.y(next, 0) - sites.y(site, 0)) *
                 (slopes.row(next) + slopes.row(site)).dot(t.row(next) - t.row(site));
  }
  return agreement < 0;
}

}  // namespace bayeschaos
