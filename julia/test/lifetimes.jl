@testset "exceptions of tasks surface at the wait" begin
    flow, x = Flow(), [-1.0]
    submit!(x -> sqrt(x[1]), flow, updates(x); label="root")
    failure = try wait(flow) catch caught; caught end
    @test failure isa TaskError && failure.cause isa DomainError && occursin("root", sprint(showerror, failure))
    submit!(flow; queue=_ -> error("no launch"), on=first(devices()))
    @test_throws "no launch" wait(flow)
    submit!(() -> wait(flow), flow)
    @test_throws "cannot use a flow" wait(flow)
    submit!(x -> x .= 2, flow, updates(x))
    close(flow)
    @test x == [2]
    fail_twice(flow) = (submit!(() -> error("later"), flow); throw(KeyError(1)))
    @test_logs (:warn,) @test_throws KeyError Flow(fail_twice)
end

@testset "freeing twice is harmless, and using what is freed throws" begin
    array, queue, flow = DeviceArray(first(devices()), [1, 2]), Queue(first(devices())), Flow()
    part, data, kept = view(array, 1:1), Data{Int}(undef, flow, 2), Ref{Any}()
    submit!(flow, writes(data); queue=(queue, block) -> kept[] = fill!(queue, block, 1))
    wait(flow)
    foreach(free!, (array, array, part, queue, queue, data, data, flow, flow))
    for use in (() -> Array(part), () -> Array(kept[]), () -> Array(data), () -> wait(queue), () -> submit!(time, flow))
        @test_throws "has been freed" use()
    end
end

@testset "tasks may allocate, collect and sleep while their arrays are forgotten" begin
    total = [0]
    Flow(; workers=3) do flow
        for i in 1:100
            submit!(flow, reads(fill(i, 1000)), commutes(total)) do x, sum_so_far
                i % 25 == 0 && (GC.gc(false); sleep(0.01))
                DeviceArray(first(devices()), [i])
                sum_so_far[1] += sum(collect(x))
            end
        end
        GC.gc(false)
    end
    @test total == [5050 * 1000]
    @test count(root -> root.value isa Ferry.Bodies, Ferry.roots) == 0
end

@testset "forgotten arrays give their memory back" begin
    on = first(devices())
    bytes = Ferry.info(on).memory_limit ÷ 3
    @noinline forget_one() = length(DeviceArray{UInt8}(undef, on, bytes))
    @test sum(_ -> forget_one(), 1:6) == 6bytes
end

@testset "Julia's end waits for the tasks of a flow that is open" begin
    code = "using Ferry; submit!(() -> (sleep(0.2); println(\"ran\")), Flow(; devices=[]))"
    @test readchomp(`$(Base.julia_cmd()) --project=$(Base.active_project()) -e $code`) == "ran"
end

@testset "the example" begin
    @test Base.include(Module(), joinpath(@__DIR__, "../../examples/from_julia.jl"))
end
