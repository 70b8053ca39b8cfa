using Ferry, LinearAlgebra, Random, Test

Ferry.configure("FERRY_DEVICES", get(ENV, "FERRY_DEVICES", "emulated:0,opencl:0"))
const program = Program("""
    FERRY_KERNEL void axpy(double a, FERRY_VIEW(const double, 2) x, FERRY_VIEW(double, 2) y) {
      const index_t i = ferry_index(0), j = ferry_index(1);
      if (i < y.extent[0] && j < y.extent[1]) FERRY_AT2(y, i, j) += a * FERRY_AT2(x, i, j);
    }
    FERRY_KERNEL void row_sums(FERRY_VIEW(const index_t, 1) starts, FERRY_VIEW(const double, 1) values,
                               FERRY_GLOBAL double* sums, FERRY_LOCAL double* partial) {
      const index_t row = ferry_index(0);
      partial[row] = 0;
      for (index_t k = FERRY_AT(starts, row); k < FERRY_AT(starts, row + 1); ++k) partial[row] += FERRY_AT(values, k);
      sums[row] = partial[row];
    }""")
const axpy = Kernel(program, "axpy")

@testset "Ferry" begin
    @test isempty(detect_ambiguities(Ferry)) && isempty(detect_unbound_args(Ferry))
    @testset "$file on $on" for file in ("arrays.jl", "flows.jl", "algebra.jl"), on in [host(); devices()]
        Random.seed!(1)
        invokelatest(include(file), on)
    end
    include("lifetimes.jl")
end
