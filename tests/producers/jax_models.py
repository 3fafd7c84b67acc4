"""Small JAX programs that between them print most of StableHLO's custom syntax."""

import jax
import jax.numpy as jnp
from jax import lax

X = jnp.ones((4, 8))


def indexing(x):
    rows = jnp.array([0, 2])
    padded = lax.pad(x, 0.0, [(1, 2, 0), (-1, 1, 1)])
    window = lax.dynamic_slice(x, (rows[0], 1), (2, 2))
    pasted = lax.dynamic_update_slice(x, window, (1, 1))
    return x[rows], x.at[rows].add(1), padded[1:5:2, ::-1], jnp.concatenate([pasted, x], 1), x.T


def numerics(x):
    square = x @ x.T
    return (
        jnp.fft.rfft(x),
        lax.complex(x, x) * (1 + 2j),
        lax.reduce_precision(x, 5, 10),
        lax.erf_inv(x) + jnp.arcsin(x) + lax.nextafter(x, x) + lax.zeta(x, x),
        lax.clamp(0.0, x, 1.0).astype(jnp.bfloat16) * jnp.bfloat16(-jnp.inf),
        x.astype(jnp.float8_e4m3fn),
        jnp.isfinite(x),
        jnp.linalg.cholesky(square),
        jnp.linalg.qr(square),
        lax.optimization_barrier((x, square)),
        lax.bitcast_convert_type(x, jnp.uint32),
        jnp.einsum("bij,bjk->bik", x[None], x.T[None], precision="highest"),
        lax.dot(x, x.T, precision=lax.DotAlgorithmPreset.F32_F32_F32),
        x + jnp.array([[1.5] * 7 + [2.0]]),
    )


def control(x):
    key = jax.random.key(0)
    carry, rows = lax.scan(lambda c, row: (c + row, jnp.cumsum(row)), x[0], x)
    picked = lax.switch(x[0, 0].astype(int), [jnp.sin, jnp.cos, jnp.tanh], carry)
    bits = lax.rng_bit_generator(jnp.zeros(4, jnp.uint32), (2,))
    jax.debug.print('{x} // "', x=x)
    return rows.argmax(1), lax.top_k(picked, 2), jnp.sort(x), jax.random.normal(key, (2,)), bits, x.max(0)


def training(x):
    def loss(weights):
        y = lax.conv_general_dilated(x[None, None], weights, (2, 1), "SAME", rhs_dilation=(1, 2))
        return lax.reduce_window(y, -jnp.inf, lax.max, (1, 1, 2, 2), (1, 1, 1, 1), "VALID").sum()

    return jax.grad(loss)(jnp.ones((3, 1, 2, 2)))


def sharded(x):
    mesh = jax.sharding.Mesh(jax.devices()[:1], ("d",))
    spec = jax.P("d")
    x = lax.with_sharding_constraint(x, jax.NamedSharding(mesh, spec))
    y = jax.shard_map(lambda part: lax.psum(part, "d"), mesh=mesh, in_specs=spec, out_specs=jax.P())(x)
    return lax.composite(lambda v: v * 2, name="my.double")(y)


def lowered(model):
    return jax.jit(model).lower(X)


def polymorphic():
    shape = jax.ShapeDtypeStruct(jax.export.symbolic_shape("b, s, 8"), jnp.float32)

    def model(x):
        return jnp.pad(x.reshape(-1, 8)[1:], 1).sum(0), jnp.arange(x.shape[0]), jax.nn.softmax(x)

    return jax.export.export(jax.jit(model))(shape).mlir_module()


MODELS = (indexing, numerics, control, training, sharded)
