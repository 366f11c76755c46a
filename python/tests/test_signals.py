"""What a Python process, or a C extension in it, does with signals and threads."""

import os
import subprocess

import pytest

HANDLERS = """
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static _Atomic int handled;
static _Atomic pthread_t exiting;

static void use_a_large_stack(int number) {
  volatile char array[64 << 10];
  for (int i = 0; i < sizeof array; i += 8) array[i] = -1;
  handled++;
  if (pthread_self() == exiting) exit(0);
}

void handle(int number, int on_signal_stack) {
  int flags = on_signal_stack ? SA_ONSTACK : 0;
  sigaction(number, &(struct sigaction){.sa_handler = use_a_large_stack, .sa_flags = flags}, 0);
}

void bombard(pthread_t one, pthread_t other) {
  for (int round = 0; handled < 10000; round++) {
    pthread_kill(round % 2 ? one : other, SIGUSR1);
    pthread_kill(round % 2 ? other : one, SIGUSR2);
    usleep(20);
  }
  /* The others may be inside malloc, which OpenSSL's exit handler would wait for. */
  exiting = pthread_self();
  raise(SIGUSR1);
  abort();
}
"""

BOMBARD = """
    import ctypes, os, signal, threading
    import numpy as np
    import dlfft

    handlers = ctypes.CDLL(os.environ["HANDLERS"])

    def install():
        handlers.handle(signal.SIGUSR1, False)
        handlers.handle(signal.SIGUSR2, True)

    def transform(has_planned):
        while True:
            for n in (16, 1000, 4096, 30_000):
                impulse = np.zeros(n, "c16")
                impulse[0] = 1
                if abs(dlfft.fft(impulse) - 1).max() > 1e-14:
                    os._exit(1)
            has_planned.set()

    if os.environ["INSTALL"] == "before":
        install()
    has_planned = threading.Event()
    threads = [threading.Thread(target=transform, args=[has_planned]) for _ in range(2)]
    for thread in threads:
        thread.start()
    has_planned.wait()
    if os.environ["INSTALL"] == "after":
        install()
    handlers.bombard(*(ctypes.c_ulong(thread.ident) for thread in threads))
"""

ONE_THREAD = os.environ | {"OPENBLAS_NUM_THREADS": "1"}


@pytest.mark.parametrize("install", ["before", "after"])
def test_10000_signals_reach_a_handler_that_uses_a_large_stack_and_then_exits(
    run_script, tmp_path, install
):
    library = tmp_path / "handlers.so"
    compile_it = ["cc", "-shared", "-fPIC", "-o", library, "-xc", "-"]
    subprocess.run(compile_it, input=HANDLERS, text=True, check=True)
    run_script(BOMBARD, ONE_THREAD | {"HANDLERS": str(library), "INSTALL": install})


def test_a_blocked_sigchld_waits_for_sigtimedwait(run_script):
    code = """
        import signal, subprocess
        import numpy as np
        import dlfft

        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
        for _ in range(5):
            subprocess.run("true")
            dlfft.fft2(np.ones((4, 256, 256), "c8"), workers=2)
            assert signal.sigtimedwait([signal.SIGCHLD], 0)
    """
    run_script(code, ONE_THREAD)


def test_sigpipe_is_still_ignored_after_exec(run_script):
    done = run_script("""
        import os
        import dlfft

        dlfft.fft([1, 2])
        os.execvp("sh", ["sh", "-c", "kill -PIPE $$ && echo ignored"])
    """)
    assert done.stdout == "ignored\n"


def test_the_process_ends_when_its_main_thread_exits(run_script):
    code = """
        import ctypes
        import dlfft

        dlfft.fft([1, 2])
        ctypes.CDLL(None).pthread_exit(None)
    """
    run_script(code, ONE_THREAD)


@pytest.mark.parametrize("when", ["before the first call", "after it"])
def test_calls_finish_when_no_thread_can_be_had(run_script, when):
    code = """
        import os, resource, warnings
        import numpy as np, numpy.fft
        import dlfft

        with dlfft.set_workers(-1):
            dlfft.get_workers()  # loads the library while its file can still be read
        if os.environ["WHEN"] == "after it":
            dlfft.fft([1, 2])
        if os.getuid() == 0:  # the limit does not hold for root
            os.setuid(54321)
        resource.setrlimit(resource.RLIMIT_NPROC, (1, 1))

        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            for n in range(2000, 2400):  # planning makes garbage, for Go to collect on every CPU
                assert abs(dlfft.fft(np.ones(n))[0] - n) < 1e-9
            assert (dlfft.fft2(np.ones((8, 256, 256)), workers=16)[:, 0, 0] == 256 * 256).all()
        print("numpy" if caught else "dlfft")
    """
    done = run_script(code, ONE_THREAD | {"GOMAXPROCS": "16", "WHEN": when})
    assert done.stdout.split() == ["dlfft" if when == "after it" else "numpy"]
