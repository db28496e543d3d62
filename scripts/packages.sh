# Defines need_packages GROUP..., which installs a group's missing packages on Debian 12 and names
# them anywhere else, and conda_environment.

# group, Debian's name for the package, and a test of whether it is there
package_table() {
  cat <<TABLE
build      g++                 has_program ${CXX:-c++}
build      cmake               has_program cmake
build      ninja-build         has_program ninja
build      pkg-config          has_program pkg-config
build      libboost-dev        has_header boost/beast.hpp
build      libfmt-dev          has_header fmt/format.h
build      nlohmann-json3-dev  has_header nlohmann/json.hpp
build      libcli11-dev        has_header CLI/CLI.hpp
build      libssl-dev          has_header openssl/ssl.h
build      zlib1g-dev          has_header zlib.h
build      libsnappy-dev       has_header snappy.h
build      liblz4-dev          has_header lz4frame.h
build      libzstd-dev         has_header zstd.h
build      libisal-dev         has_header isa-l/crc.h
build      libre2-dev          has_header re2/re2.h
build      libpcre2-dev        has_header pcre2.h
build      libprotobuf-dev     has_header google/protobuf/descriptor.h
build      libprotoc-dev       has_header google/protobuf/compiler/parser.h
build      libsqlite3-dev      has_header sqlite3.h
build      libgtest-dev        has_header gtest/gtest.h
build      libgmock-dev        has_header gmock/gmock.h
test       librdkafka-dev      has_header librdkafka/rdkafka.h
test       catch2              has_header catch2/catch.hpp
test       doctest-dev         has_header doctest/doctest.h
test       curl                has_program curl
test       kcat                has_program kcat
test       python3-kafka       has_module kafka
test       python3-confluent-kafka has_module confluent_kafka
lint       clang-format-14     has_program clang-format-14
lint       clang-tidy-22       has_program clang-tidy-22
lint       clang-22            has_program clang++-22
lint       python3-venv        has_module ensurepip
lint       git                 has_program git
asan       clang-22            has_program clang++-22
asan       libclang-rt-22-dev  has_clang_runtime 22 asan
asan       llvm-22             has_program llvm-symbolizer-22
java       openjdk-17-jdk-headless has_program javac
java       maven               has_program mvn
clients    python3-venv        has_module ensurepip
clients    nodejs              has_program node
clients    npm                 has_program npm
clock      postgresql          test -x /usr/lib/postgresql/15/bin/initdb
contracts  python3-venv        has_module ensurepip
page       chromium-headless-shell has_program ${CHROMIUM:-chromium-headless-shell}
page       firefox-esr         has_program ${FIREFOX:-firefox-esr}
page       npm                 has_program npm
page       fonts-liberation    test -d /usr/share/fonts/truetype/liberation
page       openssl             has_program openssl
page       python3-venv        has_module ensurepip
screenshots pngquant           has_program pngquant
python     python3-venv        has_module ensurepip
python     git                 has_program git
python     ccache              has_program ccache
registry   python3-venv        has_module ensurepip
registry   nodejs              has_program node
registry   npm                 has_program npm
packaging  git                 has_program git
packaging  googletest          test -f ${GOOGLETEST_SOURCE:-/usr/src/googletest}/CMakeLists.txt
TABLE
}

has_program() { command -v "$1"; }
has_clang_runtime() { find "$("clang++-$1" -print-resource-dir)/lib/" -name "libclang_rt.$2*" | grep .; }
has_module() { /usr/bin/python3 -c "import $1"; }
# CMake also looks under these prefixes, where the compiler does not.
has_header() {
  local prefix prefixes
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}:/opt/homebrew"
  for prefix in "${prefixes[@]}"; do
    if [[ -f $prefix/include/$1 ]]; then return; fi
  done
  printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" | ${CXX:-c++} -E -x c++ -
}

need_packages() {
  local group package probe missing=() sudo=()
  while read -r group package probe; do
    if [[ " $* " == *" $group "* ]] && ! $probe >/dev/null 2>&1; then missing+=("$package"); fi
  done < <(package_table)
  if ((${#missing[@]} == 0)); then return; fi

  if ! grep -qs '^PRETTY_NAME="Debian GNU/Linux 12' /etc/os-release; then
    echo "dev: install these packages, given by Debian's names: ${missing[*]}" >&2
    exit 2
  fi
  if ((EUID != 0)); then
    if ! has_program sudo >/dev/null; then
      echo "dev: as root, run: apt-get update && apt-get install ${missing[*]}" >&2
      exit 2
    fi
    sudo=(sudo)
  fi
  echo "dev: installing ${missing[*]}" >&2
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# conda_environment FOLDER PACKAGE...: puts those packages of conda-forge there, unless they are.
conda_environment() {
  local folder=$PWD/$1
  shift
  if [[ -f $folder/stamp && $(<"$folder/stamp") == "$*" ]]; then return; fi
  if ! has_program micromamba >/dev/null; then echo "dev: this needs micromamba" >&2 && exit 2; fi
  rm -rf "$folder"
  micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$@"
  echo "$*" >"$folder/stamp"
}

# Unoptimised, Go builds in half the time. All who use this share the compiled clients.
quick_go_variables=(CGO_ENABLED=0 "GOFLAGS='-gcflags=all=-N -l'")
quick_go() { env "${quick_go_variables[@]}" go "$@"; }
