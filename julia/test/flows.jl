function (on)
    @testset "tasks on random blocks give the result of running them in order" for dims in ((9,), (8, 6), (4, 3, 5), (1, 6))
        values = rand(Int, dims)
        expected, before = copy(values), Ferry.info(on).tasks
        Flow(; devices=[on]) do flow
            for _ in 1:40
                part = map(n -> rand(1:n), dims)
                from, to = ntuple(_ -> map((n, k) -> rand(0:n-k) .+ (1:k), dims, part), 2)
                moved = Data{Int}(undef, flow, part...)
                submit!(flow, writes(moved), reads(view(values, from...)); queue=copyto!, on)
                submit!((x, y) -> x .= 3 .* x .+ y, flow, updates(view(values, to...)), reads(moved))
                expected[to...] = 3 .* expected[to...] .+ expected[from...]
            end
            @test Array(adopt(flow, values)) == expected
        end
        @test values == expected && Ferry.info(on).tasks >= before + 40
    end

    flow = Flow(; devices=[on])
    @testset "views may drop dimensions, and arrays are the program's after a wait" begin
        values = zeros(3, 4)
        submit!(row -> row .= 1:4, flow, writes(view(values, 2, :)))
        submit!(flow, writes(view(values, :, 4)); queue=(queue, column) -> fill!(queue, view(column, 1:3), 9))
        wait(flow)
        values[1] = 5
        submit!(all -> all[3] = all[1] + (all isa StridedMatrix), flow, commutes(values))
        wait(flow)
        @test values == [5 0 0 9; 1 2 3 9; 6 0 0 9]
        foreach(part -> submit!(x -> x .= 1, flow, writes(view(values, part))), (1:4, 5:12))
        wait(flow)
        @test values == ones(3, 4)
        @test_throws "drops a dimension" cholesky!(adopt(flow, view(ones(2, 2, 2), :, :, 1)))
        @test_throws "unit range" submit!(identity, flow, reads(view(values, 1:2:3, :)))
    end

    @testset "a loop is split" for host_percent in (0, 40, 100, -1)
        u, v, inner = rand(40, 50), ones(40, 50), CartesianIndices((2:39, 2:49))
        on_host, shift = Threads.Atomic{Int}(0), CartesianIndex(1, -1)
        function by_core(piece, u, v)
            Threads.atomic_add!(on_host, length(piece))
            foreach(i -> v[i] += u[i[1]+1, i[2]-1], piece)
        end
        by_kernel(queue, piece, u, v) = launch(queue, axpy, size(piece), 1.0, view(u, piece .+ shift), view(v, piece))
        by_copy(queue, piece, u, v) = copyto!(queue, view(v, piece), view(u, piece .+ shift))
        runs_on(program, on) || fill!(v, 0)
        expected = copy(v)
        expected[inner] += u[inner.+shift]
        for_each_piece!(flow, inner, reads(u; halo=1), updates(v); host=by_core, host_percent, grain=100,
                  queue=runs_on(program, on) ? by_kernel : by_copy)
        wait(flow)
        @test v == expected
        host_percent < 0 || @test on_host[] / length(inner) ≈ (on == host() ? 1 : host_percent / 100) atol = 0.05
    end

    x, y = rand(20, 3), zeros(20, 3)
    if runs_on(program, on)
        submit!(flow, axpy, (10, 3), 2.0, reads(view(x, 1:10, :)), updates(view(y, 11:20, :)))
        wait(flow)
        @test y == [zeros(10, 3); 2x[1:10, :]]
    else
        @test_throws "can run the kernel axpy" submit!(flow, axpy, size(y), 2.0, reads(x), updates(y))
    end
    close(flow)
end
