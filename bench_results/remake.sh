#!/usr/bin/env bash
# Remakes the results in this folder, and then the tables of docs/performance.md.
#
#   bench_results/remake.sh            every result, in about a quarter of an hour on an idle machine
#   bench_results/remake.sh NAME...    only those; an unknown name prints the list
#   bench_results/remake.sh -FLAG...   one run of fftbench from the working tree, with MKL's fast kernels
#
# Results need Debian on amd64, with Go and micromamba. They are made from a copy of the last
# commit, so code that is not committed is refused. The first run installs the peers: Debian's
# packages and MKL as .ci/run does, and 7 GB of Python packages under ~/.cache/dlfft-bench.
#
# shellcheck disable=SC2317,SC2329 # the result_ functions are called by name
set -euo pipefail

results=(stacks standard nufft cliffs python chains classes lines real filter cosine workers
	switch loops signals autograd fftw go-peers overheads)
debian_programs=(libvips-tools imagemagick octave bart)
# From PyPI, whose SciPy is a faster build than conda-forge's.
python_packages=('hatchling==1.*' 'numpy==2.5.*' 'scipy==1.18.*' 'torch==2.16.*' 'mkl_fft==2.3.*' 'mkl-service==2.*'
	'ducc0==0.42.*' 'finufft==2.6.*' 'rifft==1.1.*')

root=$(cd "$(dirname "$0")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}
environment=$cache/dlfft-bench/python
mkl=$cache/dlfft-ci/conda/lib/libmkl_rt.so

export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore

die() {
	echo "remake.sh: $*" >&2
	exit 2
}

# Each of these prints one file. tables.py finds a run in it by the run's flags or heading.

result_stacks() {
	fftbench -suite stacks -peers mkl -time 200ms -plot stacks.svg
	fftbench -suite stacks -offset 16 -huge -peers mkl -time 80ms
	fftbench -op complex-out -suite stacks -peers mkl -time 80ms
	fftbench -suite random-stacks -seed "$commit" -peers mkl -time 80ms
}

result_standard() { fftbench -suite standard -peers mkl,fftw -time 150ms; }

result_classes() {
	fftbench -suite tiny,cached,video,primes,thin,complex128,padded,channels-last -peers mkl -time 60ms
	fftbench -suite 3d -peers mkl -time 60ms
}

result_lines() {
	fftbench -suite lines -plan -peers mkl -time 60ms
	fftbench -op real -suite lines -plan -peers mkl -time 60ms
}

result_real() {
	fftbench -op real -suite stacks -peers mkl -time 80ms
	fftbench -op real-inverse -suite stacks -peers mkl -time 80ms
}

result_filter() {
	fftbench -op filter -suite standard-256 -peers mkl-bare,mkl,dlfft-steps -time 60ms
	fftbench -op real-filter -suite standard-256 -peers mkl -time 60ms
	fftbench -op centered -suite standard-256 -peers dlfft-complex -time 60ms
}

# FFTW would take over half a minute to plan the standard suite.
result_cosine() {
	fftbench -op dct2 -suite short -peers fftw -time 60ms
	fftbench -op dct2 -suite standard -peers dlfft-real -time 40ms
	script trig.py --rounds 3 dct1 dct2 dct3 dct4 dct1-natural
}

result_workers() { fftbench -suite stacks -workers 2 -peers mkl,dlfft-1 -time 100ms; }

result_go-peers() {
	fftbench -suite standard -peers gonum -time 40ms
	fftbench -suite complex128 -simd portable -peers gonum -time 40ms
}

result_overheads() {
	fftbench -rank 1 -sizes 64 -plan -time 100ms
	fftbench -rank 1 -sizes 64 -time 100ms
	fftbench -suite short -measure -explain -time 100ms
}

result_python() { script python.py --rounds 5; }
result_switch() { script switch.py signal photograph fftpack {numpy,scipy}-{lines,rows,columns,planes} scipy-declined; }
result_chains() { script chains.py --rounds 5 ptychography oversampled coils spectrogram image signal; }
result_loops() { script loops.py --rounds 7 split-step wiener lucy decibels welch; }
result_signals() { OMP_NUM_THREADS=1 script signals.py; }
result_autograd() { script autograd.py --rounds 5; }
result_nufft() { script nufft.py; }

result_cliffs() {
	script cliffs.py --seed "$seed"
	script cliffs.py --first-calls
}

# The program "fftw" lets the library hand problems to FFTW. "alone" is linked with it, which keeps all on dlfft.
result_fftw() {
	local library=$work/libdlfft_fftw3.so job program
	install_debian_programs >&2
	make -sC "$tree" shared fftw BUILDDIR="$work" >&2
	cc -O2 -o "$work/fftw" "$tree/bench_results/fftw.c" -ldl -lm
	cc -O2 -o "$work/alone" "$tree/bench_results/fftw.c" -ldl -lm -Wl,--no-as-needed "$library" "-Wl,-rpath,$work"

	script fftw_programs.py "$library"
	through fftw complex 1x{1024,2048,4096,6000,10007,16384,65536} 64x1024 double 1x{1024,4096,16384}
	for job in r2c c2r; do
		through fftw "$job" 1x{1024,16384,512x512} double 1x{1024,16384,512x512}
	done
	# With the first sweep's wisdom, FFTW need not plan the second.
	for program in fftw alone; do
		WISDOM=$work through "$program" sweep "$seed" 100 | sed '/^sweep, /,/^$/d'
	done
}

fftbench() {
	[[ -e $work/fftbench ]] || go build -C "$tree" -trimpath -o "$work/fftbench" ./cmd/fftbench
	echo
	with_fast_mkl "$work/fftbench" "$@"
}

# script FILE ARGUMENT...: runs a Python benchmark. PyTorch and mkl_fft transform with MKL too.
script() {
	[[ -d $work/site ]] || "$environment/bin/pip" install -q --no-deps --no-build-isolation --target "$work/site" "$tree" >&2
	printf '\ncommand: %s\n' "${*//"$work/"/}"
	PYTHONPATH=$work/site with_fast_mkl "$environment/bin/python" "$tree/bench_results/$1" "${@:2}"
}

# through PROGRAM ARGUMENT...: runs a build of fftw.c.
through() {
	printf '\ncommand: %s\n' "$1 libdlfft_fftw3.so ${*:2}"
	"$work/$1" "$work/libdlfft_fftw3.so" "${@:2}"
}

with_fast_mkl() {
	if [[ -e $work/mkl_on_amd.so ]]; then
		LD_PRELOAD=$work/mkl_on_amd.so "$@"
	else
		"$@"
	fi
}

# cache_bytes LEVEL: the size of the first core's data cache at that level.
cache_bytes() {
	local index
	for index in /sys/devices/system/cpu/cpu0/cache/index*; do
		if [[ $(<"$index/level") == "$1" && $(<"$index/type") != Instruction ]]; then
			numfmt --from=iec <"$index/size"
			return
		fi
	done
	die "cannot find the size of the level $1 cache"
}

# On an AMD CPU, MKL takes generic kernels that are several times slower on small
# planes. This library gives it its best ones. Those go wrong unless they are also
# told the cache sizes, which MKL cannot read on such a CPU.
build_mkl_on_amd() {
	local level1 level2 level3
	level1=$(cache_bytes 1)
	level2=$(cache_bytes 2)
	level3=$(cache_bytes 3)
	cc -shared -fPIC -o "$work/mkl_on_amd.so" -x c - <<-END
		int mkl_serv_intel_cpu_true(void) { return 1; }
		int (*mkl_serv_get_cpu_true(void))(void) { return mkl_serv_intel_cpu_true; }
		long mkl_serv_get_cache_size(int level) { /* 0 asks for the last level */
			return level == 1 ? $level1 : level == 2 ? $level2 : level == 0 || level == 3 ? $level3 : -1;
		}
	END
}

prepare_mkl() {
	if [[ -z ${DLFFT_MKL:-} && -e $mkl ]]; then
		export DLFFT_MKL=$mkl
	fi
	if grep -qs AuthenticAMD /proc/cpuinfo; then
		build_mkl_on_amd
	fi
}

install_debian_programs() {
	local states sudo=()
	states=$(dpkg-query -Wf '${db:Status-Status}\n' "${debian_programs[@]}" 2>&1 | sort -u || true)
	[[ $states != installed ]] || return 0
	((EUID == 0)) || sudo=(sudo)
	"${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${debian_programs[@]}"
}

install_python_packages() {
	[[ $(cat "$environment/requested" 2>/dev/null) != "${python_packages[*]}" ]] || return 0
	rm -rf "$environment"
	micromamba create -qy -p "$environment" -c conda-forge python=3.12 pip
	"$environment/bin/pip" install -q --no-cache-dir --no-compile --only-binary :all: "${python_packages[@]}"
	echo "${python_packages[*]}" >"$environment/requested"
}

# Pages and results are no code, so one run does not stand in the way of the next.
copy_last_commit() {
	local changes
	changes=$(git -C "$root" status --porcelain -- . ':!*.md' ':!bench_results/*.txt' ':!bench_results/*.svg')
	[[ -z $changes ]] || die "a result names its commit, so commit these first:"$'\n'"$changes"
	commit=$(git -C "$root" rev-parse --short=7 HEAD)
	seed=$((16#$commit))
	tree=$work/tree
	mkdir "$tree"
	git -C "$root" archive "$commit" | tar -x -C "$tree"
}

cpu_field() { sed -n "/^$1\t*: /{s///p;q}" /proc/cpuinfo; }

print_header() {
	echo "commit:  $commit"
	echo "cpu:     $(cpu_field 'model name'), family $(cpu_field 'cpu family') model $(cpu_field model) ($(nproc) CPUs)"
	echo "command: bench_results/remake.sh $1"
}

# A result replaces its files only once it has succeeded. A failure is recorded, and the others go on.
# The subshell must not be part of a condition, where bash ignores set -e.
remake() {
	local start=$SECONDS out status
	out=$(mktemp -d -p "$work")
	set +e
	(
		set -e
		cd "$out"
		{
			print_header "$1"
			"result_$1"
		} | tee "$1.txt"
		mv ./* "$root/bench_results"
	)
	status=$?
	set -e
	((status == 0)) || failed+=("$1")
	echo "== $1: exit status $status after $((SECONDS - start)) s"
}

remake_results() {
	local name variable failed=()
	for name; do
		declare -F "result_$name" >/dev/null || die "unknown result '$name'; the results are: ${results[*]}"
	done
	# Results are made in another folder, where a relative path would mean something else.
	for variable in DLFFT_MKL DLFFT_FFTW; do
		[[ ${!variable:-/} == /* ]] || export "$variable=$PWD/${!variable}"
	done
	copy_last_commit
	"$root/.ci/run" install
	install_python_packages
	prepare_mkl

	for name; do
		remake "$name"
	done
	"$environment/bin/python" "$root/bench_results/tables.py" || failed+=(tables.py)
	((${#failed[@]} == 0)) || die "these failed, so old figures remain: ${failed[*]}"
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
(($#)) || set -- "${results[@]}"
if [[ $1 == -* ]]; then
	go build -C "$root" -o "$work/fftbench" ./cmd/fftbench
	prepare_mkl
	with_fast_mkl "$work/fftbench" "$@"
else
	remake_results "$@"
fi
