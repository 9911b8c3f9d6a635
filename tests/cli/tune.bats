#!/usr/bin/env bats
# ncclmem tune.

load ../support/common

exports() {
    grep -E '^(export|unset) ' <<<"$output"
}

@test "winners are mixed, the best first, and one that adds nothing is left out" {
    cat >table.yaml <<'END'
- {name: NCCL_MAX_CTAS, try: [8, 4], risk: fewer channels}
- {name: NCCL_CUMEM_ENABLE, try: 0, risk: no cuMem}
- {name: STANDIN_MOST_HCAS, try: 3, risk: the same again}
- {name: NCCL_NVLS_ENABLE, try: 0, risk: no NVLS, transports: NVLS}
- {name: NCCL_FUTURE, try: 1, risk: unknown, releases: 2.20..}
END
    run -0 inquire tune graph_sweep --compute off --graphs 2 --ops 8 --hcas 8 --nccl 2.19.3 --table table.yaml
    equal "$(exports)" "export NCCL_MAX_CTAS=4" "export NCCL_CUMEM_ENABLE=0"
    grep -qE '^ *124.0 +152.0 .* \(advised\)$' <<<"$output"
    grep -qE '^ *156.0 .* NCCL_MAX_CTAS=4$' <<<"$output"
    says "# Risk: fewer channels."
    says "Transports covered: NET/IB (emulated). Not covered: NET/Socket, NVLS, P2P, SHM."
    says "Settings for a transport that is not covered were not tried."
    never_says NCCL_NVLS_ENABLE
    says "Speed was not measured"
    never_says NCCL_FUTURE
}

@test "a setting that saves but gives wrong results is never advised" {
    echo '{name: STANDIN_FAULT, try: "wrong:result:0", risk: none}' >table.yaml
    run -0 inquire tune footprint --large 1M --nccl 2.19.3 --table table.yaml
    says "STANDIN_FAULT=wrong:result:0 (fails): failed at allreduce on rank 0: wrong result"
    says "No setting saves enough"
    equal "$(exports)" ""
}

@test "a setting that the user has is said to cost, from the environment or from nccl.conf" {
    echo '[name: NCCL_MIN_NCHANNELS, name: NCCL_MIN_CTAS]' >table.yaml
    NCCL_MIN_NCHANNELS=12 NCCL_MIN_CTAS=1 run -0 inquire tune comm_sweep --traffic single --comms 1 --nccl 2.30.7 --table table.yaml
    says "without NCCL_MIN_NCHANNELS (advised)"
    grep -qE '^ *100.0 +100.0 .* \(advised\)$' <<<"$output"
    equal "$(exports)" "unset NCCL_MIN_NCHANNELS"
    echo NCCL_MIN_CTAS=9 >nccl.conf
    NCCL_CONF_FILE=$PWD/nccl.conf run -0 inquire tune comm_sweep --traffic single --comms 1 --nccl 2.30.7 --table table.yaml
    says "without NCCL_MIN_CTAS"
}

@test "a value that only some cases have is still tried, whatever --only says of it" {
    echo '{name: NCCL_CUMEM_ENABLE, try: 0, risk: none}' >table.yaml
    what=(graph_sweep --graphs 2 --nccl 2.19.3 --table table.yaml "--env=NCCL_CUMEM_ENABLE="{0,1})
    run -0 inquire tune "${what[@]}"
    equal "$(exports)" "export NCCL_CUMEM_ENABLE=0"
    run -0 inquire tune "${what[@]}" --only NCCL_CUMEM_ENABLE=1
    equal "$(exports)" "export NCCL_CUMEM_ENABLE=0"
}

@test "the shipped table tunes NVSHMEM, and takes away a setting of its too" {
    cp "$STANDINS/libnvshmem-3.4.so" nvshmem.so
    NVSHMEM_DISABLE_NCCL=0 run -0 inquire tune bench_nvshmem --size 2M --nvshmem ./nvshmem.so --nccl 2.19.3
    equal "$(exports)" "export NVSHMEM_DISABLE_NCCL=1"
    grep -qE ' 268.0 .* as it is$' <<<"$output"
    grep -qE ' 70.0 .* NVSHMEM_DISABLE_NCCL=1 \(advised\)$' <<<"$output"
    says "without NVSHMEM_DISABLE_NCCL"
}

@test "speed is measured where each rank has a GPU on a real fabric" {
    echo '{name: NCCL_CUMEM_ENABLE, try: 0, risk: none, drastic: true}' >table.yaml
    what=(graph_sweep --graphs 2 --nccl 2.19.3 --table table.yaml)
    STANDIN_GPUS=2 run -0 inquire tune "${what[@]}" --max-slowdown 100%
    grep -qE ' [-+][0-9]+% +NCCL_CUMEM_ENABLE=0 \(advised\)' <<<"$output"
    never_says "Speed was not measured"
    run -0 inquire tune "${what[@]}"
    says "NCCL_CUMEM_ENABLE=0 (too drastic to advise untimed)"
    equal "$(exports)" ""
    sed -i s/drastic/untimed/ table.yaml
    STANDIN_GPUS=2 run -0 inquire tune "${what[@]}" --max-slowdown 100%
    grep -qE ' untimed +NCCL_CUMEM_ENABLE=0' <<<"$output"
}

@test "what cannot be tuned is refused" {
    run -2 inquire tune footprint --large 1M --nccl 2.18.3,2.19.3
    says "one library at a time, and this has 2.18.3 and 2.19.3"
    STANDIN_FAULT=fail:ncclCommInitRank:0 run -4 inquire tune footprint --nccl 2.19.3
    says "footprint must run as it is"
    run -2 inquire tune footprint --variant A=1
    says "give yours with --env"
    run -2 inquire tune footprint --max-slowdown much
    says "--max-slowdown: 'much' is not"
    # shellcheck disable=SC2016 # the backticks are the message's
    for bad in 'try: 1|needs the `name`' 'name: A, try: 1|needs its `risk`' 'name: A, rsk: x|is not one of name' \
        'name: A, releases: soon|is not a version' 'name: A, drastic: very|neither true nor false'; do
        printf -- '- name: B\n- {%s}\n' "${bad%|*}" >table.yaml
        run -2 inquire tune footprint --table table.yaml
        says "table.yaml:2: "
        says "${bad#*|}"
    done
}
