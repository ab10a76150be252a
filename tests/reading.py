"""Open a source and read it, in one call."""

from msgspec.structs import replace

from mlcli.data import load, new_rows, profile
from mlcli.data.sources.opening import open_source


def load_dataset(spec, use, *, group=None, time=None, generator_options=None):
    source = open_source(spec, generator=generator_options)
    return load.load_dataset(source, spec, use, group, time)


def load_test(path, spec, training):
    return load.load_test(load.open_test(path, spec, training.schema), spec, training)


def read_new_rows(path, spec, schema):
    return new_rows.read_new_rows(replace(spec, source=path), schema)


def profile_source(spec):
    return profile.profile_source(open_source(spec), spec)
