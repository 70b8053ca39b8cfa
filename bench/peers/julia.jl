# Usage: julia.jl triad|copy COUNT REPEATS. Prints the seconds of one, on the first device; see ../opencl_julia.cpp.
using Ferry

function seconds_of(name::String, n::Int, repeats::Int)::Float64
    on, b, c = first(devices()), rand(n), rand(n)
    queue, arrays = Queue(on), (DeviceArray(on, zeros(n)), DeviceArray(on, b), DeviceArray(on, c))
    triad = Kernel(Program(ENV["TRIAD"]), "triad")
    run() = name == "copy" ? copyto!(arrays[1], b) : (launch(queue, triad, n, n, map(ByPointer, arrays)...); wait(queue))
    times = sort([@elapsed(run()) for _ in 1:repeats])
    Array(arrays[1]) ≈ (name == "copy" ? b : b + 3c) || error("the result is wrong")
    return times[repeats÷2+1]
end

println(seconds_of(ARGS[1], parse(Int, ARGS[2]), parse(Int, ARGS[3])))
