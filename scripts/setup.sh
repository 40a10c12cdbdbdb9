# Part of ./dev: gets the dependencies and builds. All that it prints goes to standard error.
# These functions are called as conditions, where `set -e` is off, so each step checks for itself.

environment=$root/.env
conda_tools="micromamba, mamba or conda"
system_path=/usr/local/bin:/usr/bin:/bin # as in CMakePresets.json
debian_packages=(ninja-build libabsl-dev libfmt-dev libxxhash-dev libzstd-dev doctest-dev
  tzdata pkgconf dpkg-dev file git abigail-tools)

# These let two checkouts share ccache's results.
export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1 CCACHE_COMPILERCHECK='%compiler% --version'

say() { echo "dev: $*" >&2; }

fail() {
  say "$@"
  exit 1
}

leave_out() {
  [[ ${CI-} != true ]] || fail "CI may leave nothing out, but this would leave out $1"
  say "left out $1"
}

# locked NAME CMD...: runs CMD while no other ./dev holds NAME.
locked() {
  mkdir -p "$root/build"
  (flock 9 && "${@:2}" 9>&-) 9>"$root/build/$1.lock"
}

# A conda environment has its own path written into it, so moving the checkout makes it stale too.
environment_recipe() { echo "$environment" && cat "$root/environment.yml"; }

environment_is_fresh() { environment_recipe | cmp -s - "$environment/recipe"; }

make_environment() {
  local tool=$1 create=(env create)
  if environment_is_fresh; then return; fi # another ./dev made it while this one waited
  [[ $(basename "$tool") != micromamba ]] || create=(create)
  say "making the environment in $environment"
  # Packages keep their files' old dates, so a build would not notice that they were replaced.
  rm -rf "$environment" "$root"/build/{conda,stress,fuzz} &&
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$tool" "${create[@]}" --quiet \
      --prefix "$environment" --file "$root/environment.yml" >&2 </dev/null &&
    environment_recipe >"$environment/recipe"
}

# Puts the full environment on PATH. Returns false if there is no tool to make it with.
use_environment() {
  if ! environment_is_fresh; then
    local tool
    # A shell that is set up for conda may have only a function, and the program in a variable.
    tool=$(type -P micromamba || type -P mamba || type -P conda ||
      echo "${MAMBA_EXE:-${CONDA_EXE-}}")
    [[ -x $tool ]] || return 1
    locked environment make_environment "$tool" || fail "$tool could not make the environment"
  fi
  export PATH=$environment/bin:$PATH CONDA_PREFIX=$environment PYTHONNOUSERSITE=1
}

install_debian_packages() {
  local package missing=() as_root=()
  for package in "${debian_packages[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  if ((${#missing[@]} == 0)); then return; fi
  ((EUID == 0)) || as_root=(sudo)
  say "installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq >&2 </dev/null &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# Returns false if the packages are not there and cannot be installed.
use_debian() { type -P apt-get >/dev/null && locked debian install_debian_packages; }

# tool_for PRESET NAME: the cmake or ctest that owns a preset's folder. Two versions would take
# turns to rebuild it.
tool_for() {
  case $1 in
    conda | stress | fuzz) echo "$environment/bin/$2" ;;
    *) PATH=$system_path type -P "$2" || fail "this needs CMake 4.4 and GCC 16, in $system_path" ;;
  esac
}

# Ninja reconfigures when a CMake file changes, but knows nothing of presets or of ccache.
configure() {
  local preset=$1 stamp=$root/build/$1/settings ccache settings
  ccache=$(type -P "$environment/bin/ccache" || type -P ccache || true)
  settings=$(echo "$root $ccache" && cat "$root/CMakePresets.json")
  if [[ -f $stamp && $settings == "$(<"$stamp")" ]]; then return; fi
  "$(tool_for "$preset" cmake)" -S "$root" --preset "$preset" --fresh --log-level=WARNING \
    -DCMAKE_C_COMPILER_LAUNCHER="$ccache" -DCMAKE_CXX_COMPILER_LAUNCHER="$ccache" >&2 &&
    echo "$settings" >"$stamp"
}

configure_and_build() {
  local preset=$1 targets=("${@:2}")
  cd "$root" && configure "$preset" &&
    "$(tool_for "$preset" cmake)" --build --preset "$preset" --parallel "$(nproc)" \
      --target "${targets[@]:-all}" |
    sed -u '/Re-checking globbed directories/d; /^ninja: no work to do/d' >&2
}

# build PRESET [TARGET...]: silent when nothing is stale.
build() { locked "$1" configure_and_build "$@" </dev/null; }

# Puts a preset's programs and Python package ahead of any others.
use_build() {
  export PATH=$root/build/$1/bin:$PATH
  export PYTHONPATH=$root/build/$1/python${PYTHONPATH:+:$PYTHONPATH}
}
