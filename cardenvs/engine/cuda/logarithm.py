"""The natural logarithm, which a GPU lacks, rounded as the C library of a Linux machine rounds it.

A bot that compares logarithms breaks ties by their last bit, so being accurate is not enough. This
is the method of Arm's Optimized Routines, which glibc has used since 2.28, with the multiply-adds
that glibc fuses on a processor that has them. The constants are from musl 1.2.3's copy of it:
Copyright (c) 2018 Arm Limited, under the MIT licence, whose text is in this project's LICENSE.
"""

import math
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from cardenvs.core.kernels import inline_kernel, kernel


def _numbers(text: str) -> Any:
    return np.array([float.fromhex(number) for number in text.split()])


_LN2_HIGH, _LN2_LOW = _numbers("1.62e42fefa3800p-1 1.ef35793c76730p-45")
# Two polynomials for log(1 + r), from the term in r squared on: for tiny r, and for r up to 1/16.
_TINY = _numbers("""
    -1.0000000000001p-1 1.555555551305bp-2 -1.fffffffeb4590p-3 1.999b324f10111p-3
    -1.55575e506c89fp-3
""")
_SMALL = _numbers("""
    -1.0000000000000p-1 1.5555555555577p-2 -1.ffffffffffdcbp-3 1.999999995dd0cp-3
    -1.55555556745a7p-3 1.24924a344de30p-3 -1.fffffa4423d65p-4 1.c7184282ad6cap-4
    -1.999eb43b068ffp-4 1.78182f7afd085p-4 -1.5521375d145cdp-4
""")
# The range from 11/16 to 22/16 has 128 parts. These are the inverses of a point in each.
_INVERSES = _numbers("""
    1.734f0c3e0de9fp+0 1.713786a2ce91fp+0 1.6f26008fab5a0p+0 1.6d1a61f138c7dp+0
    1.6b1490bc5b4d1p+0 1.69147332f0cbap+0 1.6719f18224223p+0 1.6524f99a51ed9p+0
    1.63356aa8f24c4p+0 1.614b36b9ddc14p+0 1.5f66452c65c4cp+0 1.5d867b5912c4fp+0
    1.5babccb5b90dep+0 1.59d61f2d91a78p+0 1.5805612465687p+0 1.56397cee76bd3p+0
    1.54725e2a77f93p+0 1.52aff42064583p+0 1.50f22dbb2bddfp+0 1.4f38f4734ded7p+0
    1.4d843cfde2840p+0 1.4bd3ec078a3c8p+0 1.4a27fc3e0258ap+0 1.4880524d48434p+0
    1.46dce1b192d0bp+0 1.453d9d3391854p+0 1.43a2744b4845ap+0 1.420b54115f8fbp+0
    1.40782da3ef4b1p+0 1.3ee8f5d57fe8fp+0 1.3d5d9a00b4ce9p+0 1.3bd60c010c12bp+0
    1.3a5242b75dab8p+0 1.38d22cd9fd002p+0 1.3755bc5847a1cp+0 1.35dce49ad36e2p+0
    1.34679984dd440p+0 1.32f5cceffcb24p+0 1.3187775a10d49p+0 1.301c8373e3990p+0
    1.2eb4ebb95f841p+0 1.2d50a0219a9d1p+0 1.2bef9a8b7fd2ap+0 1.2a91c7a0c1babp+0
    1.293726014b530p+0 1.27dfa5757a1f5p+0 1.268b39b1d3bbfp+0 1.2539d838ff5bdp+0
    1.23eb7aac9083bp+0 1.22a012ba940b6p+0 1.2157996cc4132p+0 1.201201dd2fc9bp+0
    1.1ecf4494d480bp+0 1.1d8f5528f6569p+0 1.1c52311577e7cp+0 1.1b17c74cb26e9p+0
    1.19e010c2c1ab6p+0 1.18ab07bb670bdp+0 1.1778a25efbcb6p+0 1.1648d354c31dap+0
    1.151b990275fddp+0 1.13f0ea432d24cp+0 1.12c8b7210f9dap+0 1.11a3028ecb531p+0
    1.107fbda8434afp+0 1.0f5ee0f4e6bb3p+0 1.0e4065d2a9fcep+0 1.0d244632ca521p+0
    1.0c0a77ce2981ap+0 1.0af2f83c636d1p+0 1.09ddb98a01339p+0 1.08cabaf52e7dfp+0
    1.07b9f2f4e28fbp+0 1.06ab58c358f19p+0 1.059eea5ecf92cp+0 1.04949cdd12c90p+0
    1.038c6c6f0ada9p+0 1.02865137932a9p+0 1.0182427ea7348p+0 1.008040614b195p+0
    1.fe01ff726fa1ap-1 1.fa11cc261ea74p-1 1.f6310b081992ep-1 1.f25f63ceeadcdp-1
    1.ee9c8039113e7p-1 1.eae8078cbb1abp-1 1.e741aa29d0c9bp-1 1.e3a91830a99b5p-1
    1.e01e009609a56p-1 1.dca01e577bb98p-1 1.d92f20b7c9103p-1 1.d5cac66fb5ccep-1
    1.d272caa5ede9dp-1 1.cf26e3e6b2ccdp-1 1.cbe6da2a77902p-1 1.c8b266d37086dp-1
    1.c5894bd5d5804p-1 1.c26b533bb9f8cp-1 1.bf583eeece73fp-1 1.bc4fd75db96c1p-1
    1.b951e0c864a28p-1 1.b65e2c5ef3e2cp-1 1.b374867c9888bp-1 1.b094b211d304ap-1
    1.adbe885f2ef7ep-1 1.aaf1d31603da2p-1 1.a82e63fd358a7p-1 1.a5740ef09738bp-1
    1.a2c2a90ab4b27p-1 1.a01a01393f2d1p-1 1.9d79f24db3c1bp-1 1.9ae2505c7b190p-1
    1.9852ef297ce2fp-1 1.95cbaeea44b75p-1 1.934c69de74838p-1 1.90d4f2f6752e6p-1
    1.8e6528effd79dp-1 1.8bfce9fcc007cp-1 1.899c0dabec30ep-1 1.87427aa2317fbp-1
    1.84f00acb39a08p-1 1.82a49e8653e55p-1 1.8060195f40260p-1 1.7e22563e0a329p-1
    1.7beb377dcb5adp-1 1.79baa679725c2p-1 1.77907f2170657p-1 1.756cadbd6130cp-1
""")
_LOGS = np.round(-np.log(_INVERSES) * 2**43) / 2**43  # the points were chosen to make this exact
_RANGE_START = 0x3FE6 << 48  # the bits of 11/16
_SMALLEST_NORMAL = 2.0**-1022


@kernel
def log(x: float) -> float:
    if not 0 < x < math.inf:
        return -math.inf if x == 0 else x if x > 0 else math.nan
    if 1 - 1 / 16 <= x < 1 + 265 / 4096:
        return _log_near_one(x - 1)
    bits = _bits(x) if x >= _SMALLEST_NORMAL else _bits(x * 2.0**52) - (52 << 52)
    exponent, part = bits - _RANGE_START >> 52, bits - _RANGE_START >> 45 & 127
    r = _fma(_from_bits(bits - (exponent << 52)), _INVERSES[part], -1.0)
    coarse = exponent * _LN2_HIGH + _LOGS[part]
    high = coarse + r
    low = _fma(exponent, _LN2_LOW, coarse - high + r)
    square = r * r
    series = _fma(square, _fma(r, _TINY[4], _TINY[3]), _fma(r, _TINY[2], _TINY[1]))
    return float(_fma(r * square, series, _fma(square, _TINY[0], low)) + high)


@inline_kernel
def _log_near_one(r: float) -> float:
    square = r * r
    cube, series = r * square, _SMALL[10]
    for term in (7, 4, 1):
        three_terms = _fma(square, _SMALL[term + 2], _fma(r, _SMALL[term + 1], _SMALL[term]))
        series = _fma(cube, series, three_terms)
    r_high = r + r * 2.0**27 - r * 2.0**27  # half of its digits, so that its square is exact
    second = r_high * r_high * _SMALL[0]
    high = r + second
    low = _fma(_SMALL[0] * (r - r_high), r_high + r, r - high + second)
    return float(_fma(cube, series, low) + high)


@intrinsic  # type: ignore[untyped-decorator]
def _fma(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, rounded once."""
    signature = types.float64(types.float64, types.float64, types.float64)
    return signature, lambda context, builder, _, args: builder.fma(*args)


@intrinsic  # type: ignore[untyped-decorator]
def _bits(typing: Any, x: Any) -> Any:
    return types.int64(types.float64), _reinterpret


@intrinsic  # type: ignore[untyped-decorator]
def _from_bits(typing: Any, bits: Any) -> Any:
    return types.float64(types.int64), _reinterpret


def _reinterpret(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.bitcast(args[0], context.get_value_type(signature.return_type))
