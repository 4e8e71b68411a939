// The hinge solver's tuning constants. None changes the optimum, only the time to reach it.
#pragma once

#include "support/arrays.hpp"

namespace circlearn::hinge {

inline constexpr double kGapPerTolerance = 0.01;
inline constexpr double kFirstSigma = 2.0;
inline constexpr double kSigmaGrowth = 4.0;
inline constexpr double kMaxSigma = 1e8;
inline constexpr double kMaxCondition = 1e12;
inline constexpr double kMildStiffness = 300.0;
inline constexpr double kMaxIdleIterations = 15;
inline constexpr double kBand = 3.0;
inline constexpr Index kFewRows = 500;
inline constexpr Index kQuickSteps = 4;
inline constexpr double kShrunkGap = 0.8;
inline constexpr double kFinalComplementarity = 0.85;
inline constexpr double kFinalStationarity = 0.1;
inline constexpr double kSettled = 1e-4;
inline constexpr double kRoughSolve = 0.1;
inline constexpr double kFineSolve = 0.01;
inline constexpr double kLineTolerance = 1e-3;
inline constexpr double kEnoughGain = 0.5;
inline constexpr std::uint32_t kSampleStride = 8;
inline constexpr double kCellsPerDetail = 6;
inline constexpr double kRowsPerCell = 8;
inline constexpr double kSampleRowsPerCell = 30;

}  // namespace circlearn::hinge
