#!/usr/bin/env bash
# Remakes the files in this folder. It needs Go, MKL and FFTW (see
# docs/fftbench.md), and a C compiler if the CPU is AMD's.
#
#   bench_results/remake.sh              every result of fftbench, in about twenty minutes
#   bench_results/remake.sh NAME...      only those; an unknown name prints the list
#   bench_results/remake.sh python       python.txt, by $PYTHON or python3, which needs dlfft and its peers
#   bench_results/remake.sh autograd     autograd.txt, likewise, with dlfft and PyTorch
#   bench_results/remake.sh cluster      cluster.txt, likewise, with dlfft, Dask and SciPy
#   bench_results/remake.sh -FLAG...     one fftbench run with the same MKL set-up, to stdout
#   bench_results/remake.sh switch fork  switch.txt and fork.txt, by that Python, with PyPI's SciPy and PyTorch
#   bench_results/remake.sh fftw-standard fftw-lines fftw-others fftw-sweep fftw-programs   FFTW's interface; see docs/fftw.md
#   bench_results/remake.sh trig-python  trig-python.txt, by that Python, with PyPI's SciPy
#   bench_results/remake.sh loops        loops.txt, by that Python, with PyPI's SciPy
#   bench_results/remake.sh chains       chains.txt, by that Python, with PyPI's SciPy, mkl_fft and mkl-service
#   bench_results/remake.sh signals      signals.txt, by that Python, with PyPI's SciPy and PyTorch, and 3 GiB of memory
#   bench_results/remake.sh cliffs       cliffs.txt, by that Python, with PyPI's SciPy and ducc0
#   bench_results/remake.sh nufft        nufft.txt, by that Python, with PyPI's finufft and ducc0
#
# shellcheck disable=SC2317,SC2329 # the result_ functions are called by name
set -euo pipefail

results=(stacks stacks-ways stacks-ops stacks-workers stacks-random stacks-filter
	standard go-peers workers small-workers avx2 unaligned random classes 3d portable measured scaling
	inverse complex-out huge lines real real-out real-inverse real-small real-lines filter real-filter centered
	trig trig-natural trig-real trig-blocks trig-gonum)
folder=$(cd "$(dirname "$0")" && pwd)

die() {
	echo "remake.sh: $*" >&2
	exit 2
}

result_stacks() { fftbench -suite stacks -peers mkl -time 200ms -plot stacks.svg; }
result_stacks-ways() {
	local way
	for way in "-plan" "-offset 16" "-plan -offset 16" "-offset 16 -huge"; do
		# shellcheck disable=SC2086 # a way is several flags
		for_ops complex -suite stacks $way -peers mkl -time 100ms
	done
}
result_stacks-ops() { for_ops "inverse complex-out real real-inverse" -suite stacks -peers mkl -time 100ms; }
result_stacks-workers() { fftbench -suite stacks -workers 2 -peers mkl,dlfft-1 -time 100ms; }
result_stacks-random() { fftbench -suite random-stacks -seed "$(commit)" -peers mkl -time 100ms; }
result_stacks-filter() { fftbench -op filter -suite stacks-256 -peers mkl-bare,mkl -time 200ms; }

result_standard() { fftbench -suite standard -peers mkl,fftw -floor -plot standard.svg; }
result_go-peers() { fftbench -suite standard -peers gonum,go-dsp -time 100ms; }
result_workers() { fftbench -suite standard -workers 2 -peers mkl,dlfft-1 -time 200ms -plot workers.svg; }
result_small-workers() { fftbench -suite tiny,cached,thin,1d -workers 2 -peers dlfft-1 -time 100ms; }
result_unaligned() { fftbench -suite unaligned -peers mkl -time 200ms; }
result_random() { fftbench -suite random -seed "$(commit)" -peers mkl -time 150ms; }
result_classes() { fftbench -suite tiny,cached,video,primes,thin,complex128,padded,channels-last -peers mkl -time 120ms; }
result_3d() { fftbench -suite 3d -peers mkl -time 200ms; }
result_portable() { fftbench -suite complex128 -simd portable -peers gonum -time 200ms; }
result_measured() { fftbench -suite standard -measure -explain -time 150ms; }
result_scaling() { fftbench -sizes 4096,8192,12288 -floor -iters 5; }
result_inverse() { fftbench -op inverse -suite standard -peers mkl -time 200ms; }
result_complex-out() { fftbench -op complex-out -suite standard -peers mkl -time 200ms; }
result_huge() { fftbench -suite standard -offset 16 -huge -peers mkl -time 200ms; }
result_lines() { fftbench -suite lines -plan -peers mkl -time 150ms; }
result_real() { fftbench -op real -suite standard -peers mkl,fftw,dlfft-complex -time 150ms; }
result_real-out() { fftbench -op real-out -suite standard-256 -peers mkl -time 400ms; }
result_real-inverse() { fftbench -op real-inverse -suite standard -peers mkl -time 400ms; }
result_real-small() { fftbench -op real -suite tiny,cached -peers mkl -time 200ms; }
result_real-lines() { fftbench -op real -suite lines -plan -peers mkl -time 150ms; }
result_filter() { fftbench -op filter -suite standard-256 -peers mkl-bare,mkl,dlfft-steps -time 200ms; }
result_real-filter() { fftbench -op real-filter -suite standard-256 -peers mkl,dlfft-steps -time 250ms; }
result_centered() { fftbench -op centered -suite standard-256 -peers dlfft-complex -time 400ms; }

# FFTW takes over half a minute to plan the standard suite, so each type runs it as one of its two kinds.
result_trig() { for_ops "dct1 dct2 dst3 dst4" -suite standard -peers fftw -time 40ms; }
result_trig-natural() {
	for_ops dst1 -suite standard -natural -peers fftw -time 40ms
	for_ops dct1 -suite short -natural -peers fftw -time 40ms
}
result_trig-real() { for_ops "dct2 dct3 dst2 dst3" -suite standard -peers dlfft-real -time 60ms; }
result_trig-blocks() { for_ops "$(echo dct{1..4} dst{1..4})" -sizes 1024x8x8,32400x8x8 -dtype float32,float64 -peers fftw -time 60ms; }
result_trig-gonum() { for_ops "$(echo dct{1..3} dst{1..3})" -sizes 1024x8x8,16x64x64,256,480x640,1024 -dtype float64 -natural -peers gonum -time 60ms; }

result_avx2() {
	MKL_ENABLE_INSTRUCTIONS=AVX2 fftbench -suite stacks -simd avx2 -peers mkl -time 200ms
}

# PyTorch transforms with MKL too.
result_python() { with_fast_mkl "${PYTHON:-python3}" "$folder/python.py"; }
result_autograd() { with_fast_mkl "${PYTHON:-python3}" "$folder/autograd.py"; }

result_chains() { with_fast_mkl "${PYTHON:-python3}" "$folder/chains.py"; }
result_signals() { OMP_NUM_THREADS=1 with_fast_mkl "${PYTHON:-python3}" "$folder/signals.py"; }
result_nufft() { "${PYTHON:-python3}" "$folder/nufft.py"; }
result_loops() { "${PYTHON:-python3}" "$folder/loops.py"; }
result_switch() { "${PYTHON:-python3}" "$folder/switch.py"; }
result_trig-python() { "${PYTHON:-python3}" "$folder/trig.py" --rounds 3 --show; }
result_cluster() { "${PYTHON:-python3}" "$folder/cluster.py"; }
result_fork() { "${PYTHON:-python3}" "$folder/fork.py"; }
result_cliffs() {
	"${PYTHON:-python3}" "$folder/cliffs.py" --seed $((16#$(commit)))
	"${PYTHON:-python3}" "$folder/cliffs.py" --known
	"${PYTHON:-python3}" "$folder/cliffs.py" --first-calls
}

result_fftw-standard() {
	through_fftw complex 1024x8x8 256x16x16 64x32x32 16x64x64 4x128x128 1x256x256 64x256x256 1x512x512 1x1024x1024 \
		1x2048x2048 1x4096x4096 8x224x224 1x480x640 1x1000x1000 1x1080x1920 1x1536x1536 1x257x257 1x1009x1009 1x768x1366 \
		double 16x64x64 1x256x256 1x1024x1024 1x2048x2048 1x1080x1920
}

result_fftw-lines() {
	through_fftw complex 1x{1024,1536,2048,4096,6000,10007,16384,44100,65536,262144,1048576} 64x1024 \
		double 1x{1024,1536,2048,4096,6000,16384,65536} 64x1024
}

result_fftw-others() {
	for job in r2c c2r dct2 split; do
		through_fftw $job 1x{1024,16384,512x512} double 1x{1024,16384,512x512}
	done
	through_fftw transpose 1x{256x256,1000x1000,1024x1024} double 1x{256x256,1000x1000,1024x1024}
}

# Random plans: first in a program that hands some to FFTW, and then in one that keeps all on dlfft. SEED and COUNT choose them.
result_fftw-sweep() {
	build_fftw
	cc -O2 -o "$work/alone" "$folder/fftw.c" -ldl -lm -Wl,--no-as-needed "$work/libdlfft_fftw3.so" "-Wl,-rpath,$work"
	local program
	for program in fftw alone; do
		echo "$program:"
		WISDOM=${WISDOM:-$work} "$work/$program" "$work/libdlfft_fftw3.so" sweep "${SEED:-$((16#$(commit)))}" "${COUNT:-300}" | sed -n '/^Of /,$p'
	done
}

result_fftw-programs() {
	build_fftw
	"${PYTHON:-python3}" "$folder/fftw_programs.py" "$work/libdlfft_fftw3.so"
}

# It prints the CPU, once for a result.
build_fftw() {
	[[ -z ${named_cpu:-} ]] || return 0
	named_cpu=1
	sed -n '/^model name/{s/.*: /cpu: /p;q}' /proc/cpuinfo
	make -sC "$folder/.." shared fftw BUILDDIR="$work"
	cc -O2 -o "$work/fftw" "$folder/fftw.c" -ldl -lm
}

through_fftw() {
	build_fftw
	"$work/fftw" "$work/libdlfft_fftw3.so" "$@"
}

commit() { git -C "$folder" rev-parse --short=7 HEAD; }

fftbench() { with_fast_mkl "$work/fftbench" "$@"; }

# for_ops "OP..." FLAG...: a run for each operation.
for_ops() {
	local op
	for op in $1; do
		fftbench -op "$op" "${@:2}"
		echo
	done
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
	local cache
	for cache in /sys/devices/system/cpu/cpu0/cache/index*; do
		if [[ $(<"$cache/level") == "$1" && $(<"$cache/type") != Instruction ]]; then
			numfmt --from=iec <"$cache/size"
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

# A result replaces its files only once it has succeeded.
remake() {
	local start=$SECONDS
	mkdir -p "$work/out"
	(cd "$work/out" && "result_$1" | tee "$1.txt")
	mv "$work/out"/* "$folder"
	echo "== $1 took $((SECONDS - start)) s"
}

if (($# == 0)); then
	for name in "${results[@]}"; do
		# With no wider level to hold back, avx2 would only repeat stacks.
		if [[ $name != avx2 ]] || grep -qsw avx512f /proc/cpuinfo; then
			set -- "$@" "$name"
		fi
	done
fi
if [[ $1 != -* ]]; then
	for name; do
		declare -F "result_$name" >/dev/null || die "unknown result '$name'; the results are: ${results[*]}"
	done
fi

# Results are made in another folder, where a relative path would mean something else.
for variable in DLFFT_MKL DLFFT_FFTW; do
	[[ ${!variable:-/} == /* ]] || export "$variable=$PWD/${!variable}"
done

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go build -C "$folder/.." -o "$work/fftbench" ./cmd/fftbench
if grep -qs AuthenticAMD /proc/cpuinfo; then
	build_mkl_on_amd
fi

if [[ $1 == -* ]]; then
	fftbench "$@"
else
	for name; do
		remake "$name"
	done
fi
