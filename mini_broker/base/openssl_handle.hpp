#pragma once

#include <memory>

namespace mini_broker {

template <auto Free>
struct FreeWith {
  void operator()(auto* object) const { Free(object); }
};

template <class Type, auto Free>
using OpenSslHandle = std::unique_ptr<Type, FreeWith<Free>>;

}  // namespace mini_broker
