#!/usr/bin/env bats
# The gate's command line. Its rules are in unit/test_gate.c.

load ../support/common

# A file with the required columns only, in an order of its own.
write_run() { # LABEL INIT_MIB [GPU]
    echo label,schema,bench,params,env,nccl,gpu,driver,ranks,nodes,fabric,repeat,rank,seq,steps,step,index,status,reading,gpu_held_bytes,gpu_delta_bytes
    echo "$1,1,test,,,$1,${3:-A},1,1,1,native,0,0,0,1,init,0,ok,device,$(($2 << 20)),$(($2 << 20))"
}

setup() {
    common_setup
    write_run 2.18.3 100 >old.csv
    write_run 2.19.3 200 >new.csv
    cat old.csv new.csv >both.csv
}

@test "exit codes: pass, regression, cannot judge" {
    run -0 ncclmem compare new.csv old.csv
    says "PASS"
    run -1 ncclmem compare old.csv new.csv
    says "init: +100.0 MiB"
    write_run 2.18.3 100 B >other.csv
    run -2 ncclmem compare old.csv other.csv
    run -0 ncclmem compare old.csv other.csv --ignore gpu,heap
}

@test "two labels of one file" {
    run -1 ncclmem compare --from 2.18.3 --to 2.19.3 both.csv
    run -0 ncclmem compare --from 2.19.3 --to 2.18.3 both.csv
    run -2 ncclmem compare --from 2.18.1 --to 2.19.3 both.csv
    says "both.csv has no label '2.18.1'; it has 2.18.3, 2.19.3"
    run -2 ncclmem compare --from 2.19.3 --to 2.19.3 both.csv
}

@test "--from picks one release out of a baseline" {
    run -0 ncclmem compare both.csv new.csv
    says "Nothing was compared with the baseline's 2.18.3."
    run -1 ncclmem compare --from 2.18.3 both.csv new.csv
}

@test "--allow-new" {
    sed s/,test,/,other,/ old.csv | cat old.csv - >more.csv
    run -2 ncclmem compare old.csv more.csv
    run -0 ncclmem compare --allow-new old.csv more.csv
}

@test "an unfinished sweep never passes" {
    cp old.csv old.csv.partial
    run -2 ncclmem compare old.csv old.csv.partial
    says "did not finish"
}

@test "bad usage and bad files" {
    run -2 ncclmem compare old.csv
    says "give BASELINE.csv CURRENT.csv"
    run -2 ncclmem compare old.csv new.csv --ignore memory
    says "--ignore: 'memory' is not one of fabric, driver, gpu,"
    run -2 ncclmem compare old.csv missing.csv
    says "cannot read missing.csv"
    run -2 ncclmem compare old.csv .
    says "a recording is compared with another"
    head -c -12 new.csv >cut.csv
    run -2 ncclmem compare old.csv cut.csv
    says "cut.csv:2: the row has 20 fields but the header has 21; was the file cut short?"
}

@test "a report that cannot be written is no pass" {
    run -2 bash -c "'$BUILD/ncclmem' compare old.csv old.csv >/dev/full"
}

@test "ncclmem itself" {
    run -0 ncclmem --help
    says "compare"
    run -0 ncclmem compare --help
    says "--allow-new"
    run -2 ncclmem
    run -2 ncclmem diff
    says "'diff' is not a command"
}

@test "rules come from a file, and flags have the last word" {
    printf 'tolerances:\n- {bench: test, absolute: 100M}\nignore: [gpu]\n' >rules.yaml
    run -0 ncclmem compare --rules rules.yaml old.csv new.csv
    run -1 ncclmem compare --rules rules.yaml --tolerance absolute=50M old.csv new.csv
    run -0 ncclmem compare --tolerance relative=100% old.csv new.csv
    awk '/^```/ { on = /yaml/; next } on' "$BATS_TEST_DIRNAME/../../docs/gate.md" >manual.yaml
    run -2 ncclmem compare --rules manual.yaml old.csv old.csv
    says "manual.yaml:5: no step of this run matches"
}

@test "a budget needs no baseline" {
    run -0 ncclmem compare --budget max=200M new.csv
    run -1 ncclmem compare --budget max=199M new.csv
    says "over the budget of 199 MiB (--budget max=199M): GPU memory held after init: 200 MiB"
    run -2 ncclmem compare --budget metric=heap,max=1G new.csv
    says "needs a figure for heap"
}

@test "a run in which nothing was judged covers no transport" {
    run -2 ncclmem compare --budget max=1G,bench=mistyped "$BATS_TEST_DIRNAME/../../results/h200/graphs.csv"
    says "Transports covered: none. "
}

@test "a bad rule says where and why" {
    printf 'budgets:\n- {step: init, maxx: 1M}\n' >rules.yaml
    run -2 ncclmem compare --rules rules.yaml old.csv new.csv
    says "rules.yaml:2: 'maxx' is not one of bench, step, owner, metric, max"
    run -2 ncclmem compare --tolerance relative=2 old.csv new.csv
    says "'2' is not a percentage"
    run -2 ncclmem compare --budget step=init new.csv
    says "a budget needs max"
    run -2 ncclmem compare --budget metric=fds,max=1K new.csv
    run -2 ncclmem compare --format xml old.csv new.csv
}

@test "every format has the verdict, and keeps users' text as text" {
    sed -i 's/,test,,,/,test,,A=<b>\&*x*\x01,/' old.csv new.csv
    run -1 ncclmem compare --format markdown old.csv new.csv
    says '- **REGRESSION** 2.18.3 -\> 2.19.3  test A=\<b\>\&\*x\* ,'

    run -1 ncclmem compare --format junit old.csv new.csv
    equal "$(python3 -c 'import sys, xml.etree.ElementTree as x
suite = x.parse(sys.stdin).find("testsuite")
print(suite.get("failures"), suite[0].get("name").split()[4], suite[0][0].get("message"))' <<<"$output")" \
        "1 A=<b>&*x* worse in GPU memory; init: +100.0 MiB, all ranks"

    run -1 ncclmem compare --format json old.csv new.csv
    equal "$(python3 -c 'import json, sys
report = json.load(sys.stdin)
case = report["cases"][0]
print(report["exit_code"], case["env"][:9], case["changes"][0]["total"], case["breaches"][0]["rule"])' <<<"$output")" \
        "1 A=<b>&*x* 104857600 level"
}

@test "JUnit shows a failure of the files as a whole" {
    head -n 1 old.csv >empty.csv
    run -2 ncclmem compare --format junit old.csv empty.csv
    says '<error message="There is nothing to compare."'
}

@test "either file may be stdin, and an error is the first file's" {
    run -1 ncclmem compare - new.csv <old.csv
    run -1 ncclmem compare old.csv - <new.csv
    run -2 ncclmem compare - - <old.csv
    says "only one of the files can be stdin"
    run -2 ncclmem compare gone.csv lost.csv
    equal "$output" "ncclmem compare: cannot read gone.csv: No such file or directory"
}

@test "a file cut inside its last figure never passes" {
    head -c -3 old.csv >cut.csv
    run -2 ncclmem compare old.csv cut.csv
    says "cut.csv:2: the file ends in column gpu_delta_bytes with no line end"
}

@test "a file that is too large is refused" {
    cp old.csv huge.csv
    truncate -s 17G huge.csv
    run -2 ncclmem compare old.csv huge.csv
    says "huge.csv:1: the file is over 16 GiB"
}

@test "a rules file as Windows saves it" {
    printf 'tolerances:\r\n- {absolute: 100M}\r\n' | iconv -t UTF-16 >rules.yaml
    run -0 ncclmem compare --rules rules.yaml old.csv new.csv
}

@test "a label that a spreadsheet made a number of is not held against another" {
    graphs=$BATS_TEST_DIRNAME/../../results/h200/graphs.csv
    as() { # RELEASE LABEL
        grep -E "^schema|ops=64,,$1," "$graphs" | sed "s/,,$1,/,,$2,/"
    }
    cat <(as 2.21.5 2.9) <(as 2.22.3 2.1) >saved.csv
    as 2.21.5 2.10 >now.csv
    run -2 ncclmem compare saved.csv now.csv
    says "the baseline has 2.1, and a spreadsheet may have made one label of the other"
    run -1 ncclmem compare saved.csv now.csv --from 2.1

    cat <(as 2.21.5 a) <(head -n 1 "$graphs") <(as 2.22.3 b) >joined.csv
    run -2 ncclmem compare joined.csv joined.csv
    says "joined.csv:80: no row follows this header"

    as 2.21.5 $'x\xef\xbf\xbe' >odd.csv
    ncclmem compare --format junit odd.csv odd.csv | python3 -c 'import sys, xml.dom.minidom as d; d.parse(sys.stdin)'
}

@test "rules files are merged, and nothing else may be given twice with two values" {
    echo 'budgets: [{max: 50M}]' >a.yaml
    echo 'fail_on_stale: true' >b.yaml
    echo 'fail_on_stale: false' >c.yaml
    run -1 ncclmem compare old.csv old.csv --rules a.yaml --rules b.yaml
    says "over the budget of 50 MiB (a.yaml:1)"
    run -2 ncclmem compare old.csv old.csv --rules b.yaml --rules c.yaml
    says "c.yaml:1: fail_on_stale is given twice, as 'true' and as 'false'"
    run -2 ncclmem compare old.csv --budget max=50M,max=1G
    says "max is given twice, as '50M' and as '1G'"
    run -2 ncclmem compare both.csv --from 2.18.3 --to 2.19.3 --to 2.18.3
    says "--to is given twice"
    run -1 ncclmem compare both.csv --from 2.18.3 --to 2.19.3 --to 2.19.3
    run -2 ncclmem run smoke --dry-run -o a.csv --output b.csv
    says "--output is given twice"
    run -2 ncclmem run smoke --dry-run --variant 'A=1 A=2'
    says "A is given twice"
}
