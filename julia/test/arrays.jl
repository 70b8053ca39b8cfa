function (on)
    @testset "arrays keep their type, shape and values" for T in (Int8, Float32, ComplexF64, Tuple{Int16,Float32}),
                                                            dims in ((7,), (5, 3), (2, 3, 4, 5), (0, 3)),
                                                            pitched in (false, true)
        values = rand(T, dims)
        array = DeviceArray(on, values; pitched)
        @test array isa DeviceArray{T,length(dims)} && size(array) == dims && device(array) == on
        @test Array(array) == values
        pitched && length(dims) > 1 && @test strides(array)[2] * sizeof(T) % 256 == 0
    end

    @testset "views count from 1, by columns" begin
        values = rand(6, 5)
        array = @inferred DeviceArray(on, values; pitched=true)
        @test Array(@view array[2:2:end, 3]) == values[2:2:end, 3]
        copyto!(view(array, 1:2, :), view(values, 5:6, :))
        fill!(view(array, 6, 2:3), 7)
        values[1:2, :] = values[5:6, :]
        values[6, 2:3] .= 7
        @test Array(copyto!(similar(array), array)) == values
        @test_throws BoundsError view(array, 0:1, 1)
        @test_throws FerryError copyto!(array, rand(5, 6))
        @test_throws "plain data" DeviceArray(on, ["text"])
    end

    @testset "queues follow each other's events" begin
        one, other, array, back = Queue(on), Queue(on; priority=:high), DeviceArray{Int}(undef, on, 1000), zeros(Int, 1000)
        start = record(one; timed=true)
        copyto!(one, array, collect(1:1000))
        fill!(one, view(array, 1:1), -1)
        finish = record(one; timed=true)
        wait_for(other, finish)
        copyto!(other, back, array)
        GC.gc(false)
        wait(other)
        @test back == [-1; 2:1000] && isready(other) && isready(finish) && seconds_since(finish, start) >= 0
    end

    rows = [rand(3), Float64[], rand(5)]
    jagged = JaggedArray(on, rows)
    @test Array(jagged) == rows && Array(jagged[3]) == rows[3]
    @test copyto!(map(zero, rows), copyto!(jagged, 2 .* rows)) == 2 .* rows
    @test_throws DimensionMismatch copyto!(jagged, reverse(rows))

    runs_on(program, on) && @testset "kernels" begin
        x, y, queue, sums = rand(33, 9), rand(33, 9), Queue(on), DeviceArray{Float64}(undef, on, 3)
        result = DeviceArray(on, y; pitched=true)
        launch(queue, axpy, size(y), 2.0, DeviceArray(on, x), result)
        launch(queue, Kernel(program, "row_sums"), Grid(3; group=3), jagged, ByPointer(sums), LocalMemory{Float64}(3))
        @test Array(result) ≈ y + 2x && Array(sums) ≈ 2 .* sum.(rows)
        @test_throws FerryError launch(queue, axpy, 1, 2, result, result)
        @test_throws "missing_name" Ferry.build(Program("FERRY_KERNEL void f(int n) { missing_name; }"), on)
    end
end
