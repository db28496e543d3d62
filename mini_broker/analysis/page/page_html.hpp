#pragma once

#include <string>
#include <string_view>

namespace mini_broker {

// The page as a file, with this JSON in it.
std::string page_with(std::string_view data);

// The page with no data in it, which it then asks the control port for.
struct LivePage {
  std::string html;
  // For the Content-Security-Policy header.
  std::string policy;
};

LivePage live_page();

}  // namespace mini_broker
