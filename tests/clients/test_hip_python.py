"""AMD's Python binding, unmodified, with NumPy as the reference. `scripts/clients` runs it."""

import unittest

import numpy as np
from hip import hip, hipblas, hipfft

TO_DEVICE = hip.hipMemcpyKind.hipMemcpyHostToDevice
TO_HOST = hip.hipMemcpyKind.hipMemcpyDeviceToHost
AS_IS = hipblas.hipblasOperation_t.HIPBLAS_OP_N


class HipPython(unittest.TestCase):
    def setUp(self):
        self.random = np.random.default_rng(1)
        self.handle = self.succeed(hipblas.hipblasCreate())
        self.addCleanup(lambda: self.succeed(hipblas.hipblasDestroy(self.handle)))

    def succeed(self, returned):
        """The binding returns a status, and then the result if there is one."""
        status, *results = returned if isinstance(returned, tuple) else (returned,)
        self.assertEqual(status, 0)
        return results[0] if results else None

    def upload(self, values):
        array = self.succeed(hip.hipMalloc(values.nbytes))
        self.addCleanup(lambda: self.succeed(hip.hipFree(array)))
        self.succeed(hip.hipMemcpy(array, values, values.nbytes, TO_DEVICE))
        return array

    def assert_holds(self, array, expected):
        actual = np.empty_like(expected)
        self.succeed(hip.hipMemcpy(actual, array, actual.nbytes, TO_HOST))
        error = np.linalg.norm(actual - expected) / np.linalg.norm(expected)
        self.assertLess(error, 8 * np.finfo(expected.dtype).eps)

    def test_complex_transforms_on_a_stream(self):
        signals = self.random.normal(size=(3, 256)) + 1j * self.random.normal(size=(3, 256))
        data = self.upload(signals)
        stream = self.succeed(hip.hipStreamCreate())
        plan = self.succeed(hipfft.hipfftPlan1d(256, hipfft.hipfftType.HIPFFT_Z2Z, 3))
        self.succeed(hipfft.hipfftSetStream(plan, stream))
        self.succeed(hipfft.hipfftExecZ2Z(plan, data, data, hipfft.HIPFFT_FORWARD))
        self.succeed(hip.hipStreamSynchronize(stream))
        self.assert_holds(data, np.fft.fft(signals))
        self.succeed(hipfft.hipfftDestroy(plan))
        self.succeed(hip.hipStreamDestroy(stream))

    def test_real_transform_of_a_plane(self):
        image = self.random.normal(size=(12, 20)).astype(np.float32)
        expected = np.fft.rfft2(image.astype(np.float64)).astype(np.complex64)
        spectrum = self.upload(np.zeros_like(expected))
        plan = self.succeed(hipfft.hipfftPlan2d(12, 20, hipfft.hipfftType.HIPFFT_R2C))
        self.succeed(hipfft.hipfftExecR2C(plan, self.upload(image), spectrum))
        self.assert_holds(spectrum, expected)
        self.succeed(hipfft.hipfftDestroy(plan))

    def test_matrix_product(self):
        m, n, k = 70, 33, 50
        # NumPy's rows are hipBLAS's columns.
        a, b, c = (
            self.random.normal(size=shape).astype(np.float32) for shape in [(k, m), (n, k), (n, m)]
        )
        alpha, beta = np.float32([2]), np.float32([-1])
        inputs, output = (self.upload(a), m, self.upload(b), k), self.upload(c)
        shape = (AS_IS, AS_IS, m, n, k)
        self.succeed(hipblas.hipblasSgemm(self.handle, *shape, alpha, *inputs, beta, output, m))
        self.assert_holds(output, (2 * b.astype(np.float64) @ a - c).astype(np.float32))

    def test_reduction_to_the_host(self):
        x, y = self.random.integers(-8, 9, size=(2, 1000)).astype(np.float64)
        result = np.zeros(1)
        vectors = (self.upload(x), 1, self.upload(y), 1)
        self.succeed(hipblas.hipblasDdot(self.handle, len(x), *vectors, result))
        self.assertEqual(result[0], x @ y)

    def test_a_bad_size_gets_the_bindings_own_status(self):
        status, _ = hipfft.hipfftPlan1d(-1, hipfft.hipfftType.HIPFFT_C2C, 1)
        self.assertIs(status, hipfft.hipfftResult.HIPFFT_INVALID_SIZE)


if __name__ == "__main__":
    unittest.main()
