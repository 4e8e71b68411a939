// What every SVM says when its training leaves the range of double precision.
#pragma once

namespace circlearn {

inline constexpr const char* kOverflowed =
    "Training overflowed: the linear columns, the weights or a parameter such as C are too large. "
    "Use scale='standard', or lower them.";

}  // namespace circlearn
