// Views of NumPy arrays that arrive inside records.
#pragma once

#include "bindings/call.hpp"
#include "support/strided_rows.hpp"

namespace circlearn {

// Keeps the arrays of a Python record alive while the core views them.
class Arrays {
 public:
  RowMatrixView matrix(const py::handle& source) {
    const auto array = keep<double>(source, 2);
    return RowMatrix::Map(array.data(), array.shape(0), array.shape(1));
  }
  VectorView vector(const py::handle& source) {
    const auto array = keep<double>(source, 1);
    return Vector::Map(array.data(), array.size());
  }
  IntVectorView integers(const py::handle& source) {
    const auto array = keep<std::int32_t>(source, 1);
    return IntVector::Map(array.data(), array.size());
  }
  StridedRows rows(const py::handle& source) {
    const auto array = keep<double, 0>(source, 2);
    return {reinterpret_cast<const std::byte*>(array.data()), array.shape(0), array.shape(1),
            array.strides(0), array.strides(1)};
  }

 private:
  template <class Scalar, int Order = py::array::c_style>
  py::array_t<Scalar, Order> keep(const py::handle& source, int dimensions) {
    using Array = py::array_t<Scalar, Order>;
    auto array = py::isinstance<Array>(source) ? py::reinterpret_borrow<Array>(source)
                                               : Array::ensure(source);
    require(array && array.ndim() == dimensions,
            "an array of the model has the wrong type or shape");
    kept_.push_back(array);
    return array;
  }

  std::vector<py::object> kept_;
};

}  // namespace circlearn
