// Debian has no static fmt. Its headers hold the compiled part too, which this puts in the portable
// program.
#include <fmt/format-inl.h>

namespace fmt::detail {

template dragonbox::decimal_fp<float> dragonbox::to_decimal(float) noexcept;
template dragonbox::decimal_fp<double> dragonbox::to_decimal(double) noexcept;
template char decimal_point_impl(locale_ref);
template wchar_t decimal_point_impl(locale_ref);
template thousands_sep_result<char> thousands_sep_impl(locale_ref);
template thousands_sep_result<wchar_t> thousands_sep_impl(locale_ref);
template std::locale locale_ref::get<std::locale>() const;

}  // namespace fmt::detail
