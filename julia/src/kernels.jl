# Source kernels.

const languages = (portable=0, cuda=1, ptx=2, opencl=3, hip=4)

"Kernel text, which is compiled for a device at its first launch there."
struct Program
    handle::Handle
end

function Program(text::AbstractString; language::Symbol=:portable, flags::Vector{String}=String[])::Program
    make() = @produced ferry_program_create(text::Cstring, languages[language]::Cint, flags::Ptr{Cstring},
                                            length(flags)::Csize_t)::Address
    return Program(owned(make, program -> @native(ferry_program_destroy(program::Address)::Cvoid)))
end

struct Kernel
    handle::Handle
    program::Program
    name::String
end

function Kernel(program::Program, name::AbstractString)::Kernel
    make() = @produced ferry_kernel_create(program.handle::Address, name::Cstring)::Address
    return Kernel(owned(make, kernel -> @native(ferry_kernel_destroy(kernel::Address)::Cvoid)), program, name)
end

free!(object::Union{Program,Kernel})::Nothing = free!(object.handle)
build(program::Program, on::Device)::Nothing = @checked ferry_program_build(program.handle::Address, on.address::Address)

function runs_on(program::Program, on::Device)::Bool
    return @produced ferry_program_runs_on(program.handle::Address, on.address::Address)::Cint
end

"`Grid(items...; group)` counts items along up to three axes. A number or a tuple serves as one."
struct Grid
    items::NTuple{3,Int64}
    group::NTuple{3,Int64}

    function Grid(items::Integer...; group::Union{Integer,Dims,Nothing}=nothing)::Grid
        three(counts) = length(counts) > 3 ? throw(ArgumentError("a grid has at most 3 axes")) : four(counts, 1)[1:3]
        return new(three(items), group === nothing ? (0, 0, 0) : three(Tuple(group)))
    end
end

const AnyGrid = Union{Grid,Integer,Dims}

"The argument for a `FERRY_LOCAL T*`."
struct LocalMemory{T}
    count::Int
end

"The argument for a `FERRY_GLOBAL T*`: the array's first element."
struct ByPointer{A}
    array::A
end

struct CArgument
    form::Cint
    view::CView
end

parts_of(array::JaggedArray)::Tuple = (array.starts_on_device, array.values)
parts_of(argument::Union{DeviceArray,LocalMemory,ByPointer})::Tuple = (argument,)
parts_of(value::Any)::Tuple = (Ref(value),)

CArgument(value::Base.RefValue{T}) where {T} = CArgument(0, CView(Ptr{T}(pointer_from_objref(value)), (1,), (1,)))
CArgument(given::ByPointer{<:DeviceArray})::CArgument = CArgument(1, CView(given.array))
CArgument(array::DeviceArray)::CArgument = CArgument(2, CView(array))
CArgument(memory::LocalMemory{T}) where {T} = CArgument(3, CView(Ptr{T}(0), (memory.count,), (1,)))

"Enqueues the kernel. A device array is passed as a `FERRY_VIEW`, and a number as it is, with no conversion."
function launch(queue::Queue, kernel::Kernel, over::AnyGrid, arguments...)::Nothing
    grid = over isa Grid ? over : Grid(over...)
    parts = collect(Any, Iterators.flatten(map(parts_of, arguments)))
    GC.@preserve parts begin
        plain = CArgument[CArgument(each) for each in parts]
        @checked ferry_launch(queue.handle::Address, kernel.handle::Address, grid::Ref{Grid}, plain::Ptr{CArgument},
                              length(plain)::Csize_t)
    end
end
