! A Fortran program with bindings of its own, as plane-wave codes have. It transforms a padded
! batch in place, multiplies two matrices, and holds both results against Fortran's intrinsics.

module hip_bindings
    use, intrinsic :: iso_c_binding
    implicit none

    integer(c_int), parameter :: host_to_device = 1, device_to_host = 2
    integer(c_int), parameter :: hipfft_z2z = int(z'69'), hipfft_forward = -1
    integer(c_int), parameter :: hipblas_op_n = 111, hipblas_op_c = 113

    interface
        integer(c_int) function hipMalloc(array, bytes) bind(c, name="hipMalloc")
            import
            type(c_ptr), intent(out) :: array
            integer(c_size_t), value :: bytes
        end function

        integer(c_int) function hipFree(array) bind(c, name="hipFree")
            import
            type(c_ptr), value :: array
        end function

        integer(c_int) function hipMemcpy(to, from, bytes, way) bind(c, name="hipMemcpy")
            import
            type(c_ptr), value :: to, from
            integer(c_size_t), value :: bytes
            integer(c_int), value :: way
        end function

        integer(c_int) function hipfftPlanMany(plan, rank, n, inembed, istride, idist, onembed, &
                ostride, odist, transform, batch) bind(c, name="hipfftPlanMany")
            import
            type(c_ptr), intent(out) :: plan
            integer(c_int), intent(in) :: n(*), inembed(*), onembed(*)
            integer(c_int), value :: rank, istride, idist, ostride, odist, transform, batch
        end function

        integer(c_int) function hipfftExecZ2Z(plan, input, output, direction) &
                bind(c, name="hipfftExecZ2Z")
            import
            type(c_ptr), value :: plan, input, output
            integer(c_int), value :: direction
        end function

        integer(c_int) function hipfftDestroy(plan) bind(c, name="hipfftDestroy")
            import
            type(c_ptr), value :: plan
        end function

        integer(c_int) function hipblasCreate(handle) bind(c, name="hipblasCreate")
            import
            type(c_ptr), intent(out) :: handle
        end function

        integer(c_int) function hipblasZgemm(handle, transa, transb, m, n, k, alpha, a, lda, b, &
                ldb, beta, c, ldc) bind(c, name="hipblasZgemm")
            import
            type(c_ptr), value :: handle, a, b, c
            integer(c_int), value :: transa, transb, m, n, k, lda, ldb, ldc
            complex(c_double_complex), intent(in) :: alpha, beta
        end function

        integer(c_int) function hipblasDestroy(handle) bind(c, name="hipblasDestroy")
            import
            type(c_ptr), value :: handle
        end function
    end interface
end module

program fortran_client
    use hip_bindings
    implicit none

    integer, parameter :: dp = c_double
    integer(c_int), parameter :: length = 60, padded = 64, bands = 7

    call check_transform()
    call check_overlaps()

contains

    subroutine check_transform()
        complex(dp) :: waves(padded, bands), expected(padded, bands), fourier(length, length)
        real(dp), parameter :: turn = 2 * acos(-1.0_dp)
        type(c_ptr) :: plan, on_device
        integer :: j, k

        do concurrent (j = 1:length, k = 1:length)
            fourier(j, k) = exp(cmplx(0, -turn * mod((j - 1) * (k - 1), length) / length, dp))
        end do
        waves = random_waves()
        expected = waves
        expected(:length, :) = matmul(fourier, waves(:length, :))

        on_device = upload(waves)
        call succeed(hipfftPlanMany(plan, 1, [length], [padded], 1, padded, [padded], 1, padded, &
            hipfft_z2z, bands))
        call succeed(hipfftExecZ2Z(plan, on_device, on_device, hipfft_forward))
        call compare("hipFFT", on_device, expected)
        call succeed(hipfftDestroy(plan))
        call succeed(hipFree(on_device))
    end subroutine

    subroutine check_overlaps()
        complex(dp), parameter :: alpha = (2, -1), beta = (0, 0)
        complex(dp) :: waves(padded, bands), expected(bands, bands)
        type(c_ptr) :: handle, on_device, overlaps

        waves = random_waves()
        expected = alpha * matmul(conjg(transpose(waves(:length, :))), waves(:length, :))

        on_device = upload(waves)
        call succeed(hipMalloc(overlaps, bytes_of(expected)))
        call succeed(hipblasCreate(handle))
        call succeed(hipblasZgemm(handle, hipblas_op_c, hipblas_op_n, bands, bands, length, alpha, &
            on_device, padded, on_device, padded, beta, overlaps, bands))
        call compare("hipBLAS", overlaps, expected)
        call succeed(hipblasDestroy(handle))
        call succeed(hipFree(overlaps))
        call succeed(hipFree(on_device))
    end subroutine

    function random_waves() result(waves)
        complex(dp) :: waves(padded, bands)
        real(dp) :: parts(padded, bands, 2)
        call random_number(parts)
        waves = cmplx(parts(:, :, 1), parts(:, :, 2), dp)
    end function

    integer(c_size_t) function bytes_of(values)
        complex(dp), intent(in) :: values(:, :)
        bytes_of = size(values, kind=c_size_t) * c_sizeof(values(1, 1))
    end function

    type(c_ptr) function upload(values) result(on_device)
        complex(dp), intent(in), contiguous, target :: values(:, :)
        call succeed(hipMalloc(on_device, bytes_of(values)))
        call succeed(hipMemcpy(on_device, c_loc(values), bytes_of(values), host_to_device))
    end function

    subroutine compare(library, on_device, expected)
        character(*), intent(in) :: library
        type(c_ptr), intent(in) :: on_device
        complex(dp), intent(in) :: expected(:, :)
        complex(dp), target :: actual(size(expected, 1), size(expected, 2))
        real(dp) :: error

        call succeed(hipMemcpy(c_loc(actual), on_device, bytes_of(actual), device_to_host))
        error = norm2(abs(actual - expected)) / norm2(abs(expected))
        print "(a, ': a relative error of', es8.1)", library, error
        if (.not. error < sqrt(real(length, dp)) * epsilon(error)) error stop "a wrong result"
    end subroutine

    subroutine succeed(status)
        integer(c_int), intent(in) :: status
        if (status /= 0) error stop "a call failed"
    end subroutine
end program
