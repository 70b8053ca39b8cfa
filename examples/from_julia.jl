# Each of Ferry's levels from Julia. It needs a device that runs source kernels.
using Ferry, LinearAlgebra

program = Program("""
    FERRY_KERNEL void scale(double a, FERRY_VIEW(double, 1) x) {
      const index_t i = ferry_index(0);
      if (i < x.extent[0]) FERRY_AT(x, i) *= a;
    }""")
scale = Kernel(program, "scale")
gpu = first(filter(each -> runs_on(program, each), devices()))

on_gpu = DeviceArray(gpu, ones(1000))
launch(Queue(gpu), scale, length(on_gpu), 2.0, on_gpu)
x = Array(on_gpu)

Flow(; devices=[gpu]) do flow
    submit!(flow, scale, 500, 3.0, updates(view(x, 1:500)))
    submit!(flow, updates(view(x, 401:600))) do part
        part .+= 1
    end
    for_each_piece!(flow, 1:1000, updates(x); host_percent=30,
              host=(piece, x) -> view(x, piece) .*= 10,
              queue=(queue, piece, x) -> launch(queue, scale, length(piece), 10.0, view(x, piece)))
end

a, gram = rand(300, 200), zeros(200, 200)
Flow() do flow
    cholesky!(mul!(adopt(flow, gram), adopt(flow, a)', adopt(flow, a)))
end

x[[1, 500, 600, 1000]] == [60, 70, 30, 20] && triu(gram)' * triu(gram) ≈ a' * a
