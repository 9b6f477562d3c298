"""scikit-learn's parameters, and Python values, as the library's settings."""

import sys
from collections.abc import Mapping
from ctypes import byref, create_string_buffer
from difflib import get_close_matches
from functools import cache
from numbers import Integral
from typing import Any

import numpy as np
from joblib import cpu_count  # type: ignore
from sklearn.utils import check_random_state  # type: ignore
from threadpoolctl import ThreadpoolController  # type: ignore

from corregen._abi import SETTING_CAPACITY, Setting, System, library
from corregen._errors import check
from corregen._handles import Handle

RandomState = int | np.random.RandomState | np.random.Generator | None
PRESETS = ("auto", "compact", "paper")
MACHINE_KEYS = ("threads", "kernels", "blas_threads")


def _key_at(index: int) -> str:
    setting = Setting()
    check(library.corregen_setting_describe(index, byref(setting)))
    return str(setting.key.decode())


KEYS = [_key_at(index) for index in range(library.corregen_setting_count())]


def _as_text(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "on" if value else "off"
    if isinstance(value, list | tuple | np.ndarray):
        return ",".join(_as_text(item) for item in value)
    return str(value)


class Settings(Handle):
    """A value of None leaves its key to the preset, or as it is in the `original`."""

    free = library.corregen_settings_free

    def __init__(
        self, values: Mapping[str, Any], preset: str = "auto", original: object = None
    ) -> None:
        super().__init__(library.corregen_settings_copy, original, None)
        for key, value in values.items():
            if key not in KEYS:
                hints = [f"; did you mean {near!r}?" for near in get_close_matches(key, KEYS, 1)]
                raise ValueError(f"unknown setting {key!r}{''.join(hints)}")
            if value is not None:
                check(library.corregen_settings_set(self, key.encode(), _as_text(value).encode()))
        if preset not in PRESETS:
            raise ValueError(f"preset must be one of {', '.join(PRESETS)}, not {preset!r}")
        if preset != "auto":
            check(library.corregen_settings_preset(self, preset.encode()))


def read_settings(settings: object) -> dict[str, str]:
    values, text = {}, create_string_buffer(SETTING_CAPACITY)
    for key in KEYS:
        check(library.corregen_settings_get(settings, key.encode(), text, len(text)))
        values[key] = text.value.decode()
    return values


@cache
def _openmp() -> Any:
    return ThreadpoolController().select(user_api="openmp")


def _allowed_threads() -> int:
    """OpenMP's and PyTorch's limits hold for the calling thread, and the work runs on another."""
    system = System()
    check(library.corregen_system_describe(byref(system)))
    limits = [system.threads, *(pool["num_threads"] for pool in _openmp().info())]
    if torch := sys.modules.get("torch"):
        limits.append(torch.get_num_threads())
    return int(min(limits))


def machine_settings(n_jobs: int | None, settings: Mapping[str, Any]) -> dict[str, Any]:
    """All that a fitted model or audit reads."""
    threads = max(cpu_count() + 1 + n_jobs, 1) if n_jobs and n_jobs < 0 else n_jobs
    return {"threads": threads or _allowed_threads()} | {
        key: settings[key] for key in MACHINE_KEYS if key in settings
    }


def seed_of(random_state: RandomState) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    return int(check_random_state(random_state).randint(2**31))
