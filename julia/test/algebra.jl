function (on)
    @testset "$T" for T in (Ferry.info(on).backend == "opencl" ? () : (Float32, Float64, ComplexF64))
        a, b, c, x, y = rand(T, 30, 20), rand(T, 30, 25), rand(T, 22, 25), rand(T, 20), rand(T, 30)
        product, square = 2a' * b + 3c[3:22, :], a' * a + I
        factor, solution, before = copy(square), copy(product), Ferry.info(on).tasks
        Flow(; devices=[on], tile=8) do flow
            mul!(adopt(flow, view(c, 3:22, :)), adopt(flow, a)', adopt(flow, b), 2, 3)
            mul!(adopt(flow, y), adopt(flow, a), adopt(flow, x))
            ldiv!(cholesky!(adopt(flow, factor); uplo=:L), adopt(flow, solution))
        end
        @test c[3:22, :] ≈ product && y ≈ a * x && Ferry.info(on).tasks > before
        @test LowerTriangular(factor) ≈ cholesky(Hermitian(square)).L && square * solution ≈ product
        @test_throws PosDefException(2) Flow(flow -> cholesky!(adopt(flow, T[1 2; 2 1])); devices=[on])
    end
end
