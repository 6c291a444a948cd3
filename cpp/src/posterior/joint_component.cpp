#include <utility>

#include "basis/union.hpp"
#include "posterior/component.hpp"

namespace bayeschaos {
namespace {

class JointComponent final : public Component {
 public:
  JointComponent(std::shared_ptr<const JointPosterior> joint, Index output, BasisUnion all)
      : joint_(std::move(joint)),
        output_(output),
        basis_(all.whole()),
        places_(std::move(all.places)) {}

  const Basis& basis() const override { return basis_; }
  double remainder() const override { return joint_->remainder(output_); }
  const Spectrum* unlisted() const override { return nullptr; }
  Matrix mean() const override { return coefficients(joint_->weights().mean()); }

  Matrix draw_errors(Index count, Random& random) const override {
    return coefficients(joint_->weights().draw_errors(count, random.seed())).transpose();
  }

  PointMoments predict(const PointsRef& x, RowCache& cache) const override {
    const Matrix rows = joint_->rows(output_, x, cache);
    return {dense::product(rows, joint_->weights().mean()),
            (joint_->weights().variance_of(rows) + joint_->floors(rows)).array() + remainder()};
  }

  Vector covariance_with(const Component& other, const PointsRef& x,
                         RowCache& cache) const override {
    const auto* partner = dynamic_cast<const JointComponent*>(&other);
    if (partner == nullptr || partner->joint_ != joint_) return Vector::Zero(x.rows());
    const Matrix own = joint_->rows(output_, x, cache);
    const Matrix others = joint_->rows(partner->output_, x, cache);
    return (joint_->weights().variance_of(own + others) -
            joint_->weights().variance_of(own - others)) /
           4;
  }

  Dual dual() const override { return joint_->dual(output_); }
  Matrix misfit() const override { return joint_->weights().misfit(); }

  Matrix covariance() const override {
    return coefficients(coefficients(joint_->weights().covariance()).transpose());
  }

  std::shared_ptr<const Component> extended(const Points&, const Matrix&,
                                            const Vector&) const override {
    return nullptr;
  }

 private:
  Matrix coefficients(const Matrix& weights) const {
    Matrix sum = Matrix::Zero(basis_.size(), weights.cols());
    auto places = places_.begin();
    for (const JointPosterior::Piece& piece : joint_->pieces()) {
      if (!piece.reaches(output_)) continue;
      sum(*places++, Eigen::indexing::all) +=
          piece.loadings[output_] *
          piece.block.coefficients(weights.middleRows(piece.first, piece.block.std.size()));
    }
    return sum;
  }

  std::shared_ptr<const JointPosterior> joint_;
  Index output_;
  Basis basis_;
  std::vector<std::vector<Index>> places_;  // Of the terms of each piece that takes part.
};

}  // namespace

std::shared_ptr<const Component> joint_component(std::shared_ptr<const JointPosterior> joint,
                                                 Index output) {
  std::vector<Basis> bases;
  for (const JointPosterior::Piece& piece : joint->pieces()) {
    if (piece.reaches(output)) bases.push_back(piece.block.basis);
  }
  return std::make_shared<JointComponent>(std::move(joint), output, BasisUnion(bases));
}

}  // namespace bayeschaos
