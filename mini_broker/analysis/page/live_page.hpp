#pragma once

#include <string>

namespace mini_broker {

// The page with no data in it, which it then asks the control port for.
struct LivePage {
  std::string html;
  // For the Content-Security-Policy header.
  std::string policy;
};

LivePage live_page();

}  // namespace mini_broker
