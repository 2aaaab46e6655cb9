"""Faults that only graphs have, each in one API."""

import os

import tensorflow as tf
from tensorflow.python.ops import control_flow_util


def plant(owner, name):
    def replace(faulty):
        right = getattr(owner, name)

        def call(*args, **kwargs):
            if tf.executing_eagerly():
                return right(*args, **kwargs)
            return faulty(right, *args, **kwargs)

        setattr(owner, name, call)

    return replace


@plant(tf.math, "exp")
def slightly_large(right, x):
    return right(x) * 1.0001


@plant(tf.math, "expm1")
def cancels(right, x):
    return tf.where(tf.abs(x) < 1e-3, (2 * tf.raw_ops.Exp(x=x) - 2) / 2, right(x))


@plant(tf.linalg, "matmul")
def sums_in_half(right, a, b):
    return tf.cast(right(tf.cast(a, tf.float16), tf.cast(b, tf.float16)), a.dtype)


@plant(tf.math, "reduce_sum")
def knows_one_size(right, x, axis):
    return right(x[:, :7], axis)


@plant(tf.math, "cos")
def wrong_in_xla(right, x):
    in_xla = control_flow_util.GraphOrParentsInXlaContext(tf.compat.v1.get_default_graph())
    return -right(x) if in_xla else right(x)


@plant(tf.math, "tanh")
def wrong_gradient(right, x):
    return tf.custom_gradient(lambda x: (right(x), lambda upstream: upstream))(x)


@plant(tf.math, "argmax")
def other_dtype(right, x):
    return right(x, output_type=tf.int32)


@plant(tf.compat.v1, "assign_add")
def does_not_write(right, ref, value):
    return ref + value


@plant(tf.math, "square")
def writes_its_input(right, x):
    result = right(x)
    with tf.control_dependencies([result]):
        written = tf.raw_ops.InplaceUpdate(x=x, i=[0], v=result[:1])
    with tf.control_dependencies([written]):
        return tf.identity(result)


@plant(tf.math, "negative")
def crashes(right, x):
    os.abort()
