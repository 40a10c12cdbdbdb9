# Part of ./dev: the test stages. Most are named after the CMake preset that they build.

stages=(conda spark stress asan tsan system install)

run_ctest() {
  local preset=$1 launcher=()
  # Sanitizers can fail to start on kernels that randomise many address bits. Some
  # containers forbid turning that off, hence the trial.
  if [[ $preset == ?san ]] && setarch -R true 2>/dev/null; then launcher=(setarch -R); fi
  "${launcher[@]}" "$(tool_for "$preset" ctest)" --preset "$preset" --parallel "$(nproc)" "${@:2}"
}

run_stage() (
  local stage=$1 preset=$1 targets=()
  case $stage in
    install) preset=system ;;
    spark) preset=conda ;;
    stress) targets=(zipper_python) ;;
    asan) targets=(zipper_tests zipper_fault_tests c_api_test c_store_test c_out_of_memory_test) ;;
    tsan) targets=(zipper_tests c_api_test c_store_test) ;;
  esac
  cd "$root" && build "$preset" "${targets[@]}" && use_build "$preset" || exit
  case $stage in
    conda)
      local status=0
      run_ctest conda || status=1
      # These are run for their checks of the results. Times mean nothing at this size.
      python benchmarks/race.py --keys 5000 >/dev/null || status=1
      python benchmarks/daily.py --keys 5000 --days 2 >/dev/null || status=1
      python benchmarks/features.py --keys 1000 --rounds 1 >/dev/null || status=1
      python benchmarks/footprint.py --keys 1000 >/dev/null || status=1
      python benchmarks/years.py --keys 1000 --days 20 >/dev/null || status=1
      python benchmarks/past_memory.py --keys 200000 >/dev/null || status=1
      python -m pytest -q tests/cli || status=1
      python -m pytest -q tests/python && exit $status
      ;;
    spark) python -m pytest -q tests/spark ;;
    stress) python -m pytest -q tests/python/test_random*.py ;;
    system) run_ctest system && check_abi ;;
    install) # for the setting, see FOR_CCACHE in the tests
      build conda zipper_command && PYTHONCOERCECLOCALE=0 python -m pytest -q tests/install
      ;;
    *) run_ctest "$stage" --tests-regex "$(IFS='|' && echo "${targets[*]}")" ;;
  esac
)

run_test() {
  local stage started chosen=("$@") summary=() ran=0 failed=0 have_environment=false needs
  ((${#chosen[@]})) || chosen=("${stages[@]}")
  for stage in "${chosen[@]}"; do
    [[ " ${stages[*]} " == *" $stage "* ]] || wrong_usage "unknown test stage: $stage"
  done
  # Debian's stages want it too, for its ccache.
  if use_environment; then have_environment=true; fi

  for stage in "${chosen[@]}"; do
    needs=
    case $stage in
      conda | spark | stress) $have_environment || needs=$conda_tools ;;
      install) $have_environment && use_debian || needs="$conda_tools, and Debian's packages" ;;
      *) use_debian || needs="Debian's packages" ;;
    esac
    if [[ $needs ]]; then
      leave_out "the $stage stage, which needs $needs"
      summary+=("$stage: left out, for want of $needs")
      continue
    fi
    say "testing the $stage build"
    started=$SECONDS ran=$((ran + 1))
    if run_stage "$stage"; then
      summary+=("$stage: passed in $((SECONDS - started)) s")
    else
      summary+=("$stage: FAILED")
      failed=$((failed + 1))
    fi
  done

  printf '%s\n' "" "${summary[@]}"
  ((ran > 0 && failed == 0))
}
