#include "additive/coarse_hessian.hpp"

#include "additive/dense.hpp"
#include "support/cholesky.hpp"

namespace circlearn::additive {
namespace {

constexpr Index kManyFeatures = 1000;

// Every row of Φ is scaled by the root of its curvature.
class Assembler {
 public:
  Assembler(const Design& design, const Vector& curvatures, const CoarseBasis& coarse, Team& team)
      : design_(design),
        coarse_(coarse),
        basis_(coarse.basis),
        team_(team),
        roots_(curvatures.cwiseSqrt()),
        hessian_(basis_.size(), basis_.size()),
        dense_size_(design.dense_size() + 1),
        dense_offset_(basis_.size() - dense_size_) {
    for (Index term = 0; term < design.lookups(); ++term) {
      if (basis_.term(term))
        lookups_.push_back({term, basis_.offset(term), !coarse.hats[term].empty(), {}});
    }
  }

  // The rows must be in the order of the eliminated term's entries.
  Matrix assemble(Index eliminated, const Vector& inverse_diagonal) {
    team_.for_chunks(hessian_.cols(), 1024, [&](Index first, Index count) {
      hessian_.middleCols(first, count).setZero();
    });
    add_dense_products();
    const Index chunk = std::max<Index>(100'000 / (3 * std::ssize(lookups_) + dense_size_), 256);
    const bool has_lookups = !lookups_.empty() || eliminated != kNoTerm;
    for (Index begin = 0; has_lookups && begin < design_.rows(); begin += chunk) {
      const RowMatrix dense = dense_rows(begin, std::min(chunk, design_.rows() - begin));
      add_lookup_products(begin, dense);
      if (eliminated != kNoTerm)
        eliminate(*design_.block(eliminated).lookup(), inverse_diagonal, begin, dense);
      team_.poll();
    }
    for (const Lookup& lookup : lookups_) spread_unknown(lookup);
    for (Index term = 0; term < basis_.terms(); ++term) {
      const Index first = basis_.offset(term), size = basis_.size(term);
      if (size > 0) basis_.term(term)->add_penalty_matrix(hessian_.block(first, first, size, size));
    }
    return std::move(hessian_);
  }

 private:
  struct Lookup {
    Index term;
    Index offset;
    bool mixed;             // otherwise only the left of each hat counts
    std::vector<Hat> rows;  // of the current chunk
  };

  // The dense blocks and the intercept's ones.
  [[nodiscard]] Matrix dense_rows(Index begin, Index count) const {
    Matrix rows(count, dense_size_);
    rows.rightCols(1) = roots_.segment(begin, count);
    for (Index term = design_.lookups(); term < basis_.terms(); ++term) {
      rows.middleCols(basis_.offset(term) - dense_offset_, basis_.size(term)).noalias() =
          roots_.segment(begin, count).asDiagonal() * design_.block(term).dense_rows(begin, count);
    }
    return rows;
  }

  void add_dense_products() {
    const Index size = dense_size_, chunk = dense_chunk(size - 1), rows = design_.rows();
    auto corner = hessian_.bottomRightCorner(size, size);
    if (size > kManyFeatures) {  // threads then share one matrix
      for (Index begin = 0; begin < rows; begin += chunk) {
        const Matrix columns = dense_rows(begin, std::min(chunk, rows - begin)).transpose();
        add_row_products(columns, 1.0, corner, team_);
      }
      return;
    }
    // Each share holds a matrix of its own, so there are few of them.
    const Index span = std::max(ceil_div(rows, 8), 2'000'000 / (size * (size + 30)));
    const Matrix zero = Matrix::Zero(size, size);
    corner = team_.sum_chunks(rows, span, zero, [&](Index first, Index length) {
      Matrix sum = zero;
      for (Index begin = first; begin < first + length; begin += chunk) {
        add_column_products(dense_rows(begin, std::min(chunk, first + length - begin)), sum);
        team_.poll();
      }
      return sum;
    });
  }

  // Each lookup fills its own columns of the matrix, so threads never meet.
  void add_lookup_products(Index begin, const RowMatrix& dense) {
    const Index count = std::ssize(lookups_);
    const bool worth_sharing = dense.rows() * count * count > 10'000;
    team_.run_if(worth_sharing, count,
                 [&](Index own) { read_rows(lookups_[own], begin, dense.rows()); });
    team_.run_if(worth_sharing, count, [&](Index own) {
      for (Index other = own; other < count; ++other) add_pair(lookups_[own], lookups_[other]);
      add_against_dense(lookups_[own], dense);
    });
  }

  void read_rows(Lookup& lookup, Index begin, Index count) const {
    const LookupBlock& block = *design_.block(lookup.term).lookup();
    lookup.rows.resize(count);
    for (Index i = 0; i < count; ++i) {
      const auto entry = static_cast<std::int32_t>(block.entry(begin + i));
      const Hat hat = lookup.mixed ? coarse_.hats[lookup.term][entry] : Hat{entry, entry, 1.0, 0.0};
      const double scale = block.sign(begin + i) * roots_[begin + i];
      lookup.rows[i] = {hat.left, hat.right, scale * hat.left_share, scale * hat.right_share};
    }
  }

  void add_pair(const Lookup& own, const Lookup& other) {
    double* block = &hessian_(other.offset, own.offset);
    const Index stride = hessian_.rows();
    const bool mixed = own.mixed || other.mixed;
    for (std::size_t i = 0; i < own.rows.size(); ++i) {
      const Hat column = own.rows[i];
      const Hat row = other.rows[i];
      block[row.left + stride * column.left] += row.left_share * column.left_share;
      if (!mixed) continue;
      block[row.right + stride * column.left] += row.right_share * column.left_share;
      block[row.left + stride * column.right] += row.left_share * column.right_share;
      block[row.right + stride * column.right] += row.right_share * column.right_share;
    }
  }

  void add_against_dense(const Lookup& own, const RowMatrix& dense) {
    const auto add = [&](Index entry, double share, const double* row) {
      double* __restrict sums = &hessian_(dense_offset_, own.offset + entry);
      for (Index column = 0; column < dense.cols(); ++column) sums[column] += share * row[column];
    };
    for (Index i = 0; i < dense.rows(); ++i) {
      const Hat hat = own.rows[i];
      add(hat.left, hat.left_share, dense.row(i).data());
      if (own.mixed) add(hat.right, hat.right_share, dense.row(i).data());
    }
  }

  // Gathers each entry's coupling c with the other terms, which is sparse where the entry has few
  // rows, and subtracts c cᵀ over its diagonal.
  void eliminate(const LookupBlock& block, const Vector& inverse_diagonal, Index begin,
                 const RowMatrix& dense) {
    if (begin == 0) coupling_.setZero(basis_.size());
    const auto add = [&](Index index, double value) {
      if (coupling_[index] == 0) touched_.push_back(static_cast<std::int32_t>(index));
      coupling_[index] += value;
    };
    for (Index i = 0, row = begin; i < dense.rows(); ++i, ++row) {
      const Index entry = block.entry(row);
      if (entry == block.entries().count()) return;  // unknown values have no weight
      const double root = block.sign(row) * roots_[row];
      coupling_.tail(dense_size_) += root * dense.row(i).transpose();
      for (const Lookup& lookup : lookups_) {
        const Hat hat = lookup.rows[i];
        add(lookup.offset + hat.left, root * hat.left_share);
        if (hat.right_share != 0) add(lookup.offset + hat.right, root * hat.right_share);
      }
      if (row + 1 == design_.rows() || block.entry(row + 1) != entry) {
        subtract_coupling(inverse_diagonal[entry]);
      }
    }
  }

  void subtract_coupling(double factor) {
    std::ranges::sort(touched_);
    touched_.erase(std::unique(touched_.begin(), touched_.end()), touched_.end());
    for (auto column = touched_.begin(); column != touched_.end(); ++column) {
      const double scaled = factor * coupling_[*column];
      double* sums = hessian_.col(*column).data();
      for (auto row = column; row != touched_.end(); ++row) sums[*row] -= scaled * coupling_[*row];
      hessian_.col(*column).tail(dense_size_) -= scaled * coupling_.tail(dense_size_);
      coupling_[*column] = 0.0;
    }
    for (Index column = dense_offset_, rest = dense_size_; rest > 0; ++column, --rest) {
      hessian_.col(column).tail(rest) -= factor * coupling_[column] * coupling_.tail(rest);
    }
    coupling_.tail(dense_size_).setZero();
    touched_.clear();
  }

  // Unknown values were gathered in the term's last entry, as if that were their weight.
  void spread_unknown(const Lookup& lookup) {
    const Index first = lookup.offset, size = basis_.size(lookup.term), last = first + size - 1;
    const double total = hessian_(last, last);
    if (total == 0) return;
    Vector shares = Vector::Unit(size, size - 1);
    basis_.term(lookup.term)->spread_unknown(shares);
    Vector coupling = hessian_.col(last);
    coupling.head(last) = hessian_.row(last).head(last);
    coupling[last] = 0.0;
    coupling.segment(first, size) += total / 2 * shares;
    hessian_.row(last).setZero();
    hessian_.col(last).setZero();
    const Index later = hessian_.rows() - first;
    hessian_.block(first, 0, size, last + 1).noalias() +=
        shares * coupling.head(last + 1).transpose();
    hessian_.block(first, first, later, size).noalias() +=
        coupling.tail(later) * shares.transpose();
  }

  const Design& design_;
  const CoarseBasis& coarse_;
  const Basis& basis_;
  Team& team_;
  Vector roots_;
  Matrix hessian_;
  Index dense_size_;
  Index dense_offset_;
  std::vector<Lookup> lookups_;
  Vector coupling_;
  Rows touched_;  // the lookups' entries of `coupling_` that are not zero
};

Rows rows_by_entry(const LookupBlock& block, Index rows) {
  Rows starts(block.entries().size() + 1), order(rows);
  for (Index row = 0; row < rows; ++row) ++starts[block.entry(row) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (std::int32_t row = 0; row < rows; ++row) order[starts[block.entry(row)]++] = row;
  return order;
}

}  // namespace

Matrix coarse_hessian(const Design& design, const Vector& curvatures, const CoarseBasis& coarse,
                      Index eliminated, const Vector& inverse_diagonal, Team& team) {
  if (eliminated == kNoTerm)
    return Assembler(design, curvatures, coarse, team).assemble(kNoTerm, {});
  const Rows order = rows_by_entry(*design.block(eliminated).lookup(), design.rows());
  const Design sorted(design, order, team);
  return Assembler(sorted, curvatures(order), coarse, team).assemble(eliminated, inverse_diagonal);
}

}  // namespace circlearn::additive
