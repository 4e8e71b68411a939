// The hinge solver's tuning constants. They change the time to reach the optimum, not the optimum.
//
// Times are of fits at C = 1 on one core, with only that constant changed. "Ordinary" tables are
// four of 10,000 to 330,000 rows. "Hard" steps are those of twelve small separable, rare or noisy
// problems, which take 395 as set here. A guess has had no such trial.
#pragma once

#include "support/arrays.hpp"

namespace circlearn::hinge {

// The documented meaning of `tol`.
inline constexpr double kGapPerTolerance = 0.01;

// Outer iterations.

// At 0.5 ordinary tables take up to 1.7x the time; at 8, up to 1.7x the steps.
inline constexpr double kFirstSigma = 2.0;
// Hard steps are 534 at 2, and 504 at 10.
inline constexpr double kSigmaGrowth = 4.0;
// Once conjugate gradients struggle, as on long tables of timestamps, σ grows no more than needed.
// The value is a guess.
inline constexpr double kLeastSigmaGrowth = 1.25;
// Guesses at where rounding takes over: the largest σ, and the largest σ · cost · kernel size,
// beyond which the Hessian would lose its penalty.
inline constexpr double kMaxSigma = 1e8, kMaxCondition = 1e12;
// Outer iterations that may fail to narrow the gap by a tenth. A guess.
inline constexpr int kMaxIdleIterations = 15;
// Cost · kernel size at which Newton's method needs no help. Without raising larger costs
// gradually from here, hard steps are 1,374.
inline constexpr double kMildStiffness = 300.0;

// Shrinking, without which ordinary tables take 1.2x to 2.7x the time.

// Rows within this many of the next smoothing widths from the margin stay active. Times differ by
// under 20% from 1 to 9. Unless the band widens when it fails, 20,000 separable rows at κ = 10
// never converge.
inline constexpr double kBand = 3.0;
// Guesses: too few rows to shrink; the steps after which the held rows are worth checking, which
// made no difference in the trials; and the share of the gap that a shrunk problem may use.
inline constexpr Index kFewRows = 500, kQuickSteps = 4;
inline constexpr double kShrunkGap = 0.8;

// Newton steps.

// They end when they gain under this share of the complementarity. At 0.05 ordinary tables take
// up to 20% more steps. At 2 they take 20% fewer, but hard steps are 919.
inline constexpr double kEnoughGain = 0.5;
// A slope this close to its expected value has no secant. With no secants, hard steps are 593.
inline constexpr double kSettled = 1e-4;
// By how much conjugate gradients shrink the residual. At 0.3 hard steps are 615; at 0.02 ordinary
// tables take 5% longer. The figure for the final steps is a guess.
inline constexpr double kRoughSolve = 0.1, kFineSolve = 0.01;
// The share of its first slope that a line search may leave. It matters little from 0.001 to 0.1.
inline constexpr double kLineTolerance = 0.02;
// The shares of the allowed gap in the last iteration, which leave a little for balancing β.
inline constexpr double kFinalComplementarity = 0.85, kFinalStationarity = 0.1;

// Recovery of the multipliers, which nearly halves the time on 300,000 timestamps. All are guesses,
// tried on that kind of table alone.

// It needs this many curved rows, and a last gain under this share of the allowed gap.
inline constexpr Index kLargeSystem = 20'000;
inline constexpr double kRecoveryGain = 0.25;
// Its first system is this much milder than Newton's, and each next one this much milder again.
inline constexpr double kRecoveryEase = 50.0, kRecoveryDecay = 6.0;

// Warm starts.

// Each sample holds one row in this many, and a cell of its grid this many rows, so that it cannot
// fit its noise. The first is a guess; 3 for the second costs up to 10% more steps.
inline constexpr std::uint32_t kSampleStride = 8;
inline constexpr double kSampleRowsPerCell = 30.0;
// A grid's cells for each detail of the curves. Ordinary tables take up to 1.6x the time at 2, and
// 1.3x at 20. With no grids they take up to 1.6x.
inline constexpr double kCellsPerDetail = 6.0;
// A finer grid would save too little. A guess.
inline constexpr double kRowsPerCell = 8.0;
// The σ that closed the gap of crowded problems, and so the most that their grid need serve. That
// grid saves a third of the time on a million timestamps at C = 0.001.
inline constexpr double kCrowdedSigma = 2000.0;
// From this many rows the first outer iteration stays on the grid, so that the exact problem is
// shrunk further. At ten million rows that saves a sixth of the peak memory.
inline constexpr Index kLargeTable = 2'000'000;

// The proximal method.

// It ties with Newton's at 8 to 10 curves, and is 2.4x as fast at 12 and 5x at 30.
inline constexpr Index kManyCurves = 12;
// A curve counts if it has a knot for this many rows. A guess.
inline constexpr Index kRowsPerFineKnot = 20;
// On pairs of about 2,000 rows it takes 1.4x the time of Newton's.
inline constexpr Index kLeastProximalRows = 2500;
// The ceiling on each curve's eigenvalues as a multiple of kernel_floor(), and the gradient steps
// in a proximal one. On 50 angles, (30, 20) to (120, 40) were within 10%, and (250, 60) took 1.4x.
inline constexpr double kProximalCeiling = 80.0;
inline constexpr int kGradientSteps = 35;
// The largest cost to warm up at, times kernel_floor(). Without it, warming up on 300 angles takes
// eight times as long.
inline constexpr double kWarmCost = 0.25;
// Guesses: the fewest gradient steps; proximal steps that may fail to halve the gap; the first
// band; and the share of the gap that aiming beyond the margin may use.
inline constexpr int kLeastGradientSteps = 6, kMaxIdleProximalSteps = 3;
inline constexpr double kFirstProximalBand = 0.2, kOvershoot = 0.2;

}  // namespace circlearn::hinge
