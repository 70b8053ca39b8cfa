# Flows, and the data of their tasks.

"""
    Flow(; devices=devices(), device_memory=0, workers=0, tile=0)
    Flow(f; options...)

Runs tasks as if one by one. The second form closes the flow after `f(flow)`.
"""
struct Flow
    handle::Handle
    devices::Vector{Device}
    adopted::Dict{Tuple{Ptr,DataType,Dims},Handle}  # from an array's first use to the next wait
    lock::ReentrantLock
end

struct CFlowOptions
    devices::Ptr{Device}
    device_count::Csize_t
    device_memory::Csize_t
    workers::Int64
    window::Csize_t
end

function Flow(; devices::AbstractVector=Ferry.devices(), device_memory::Integer=0, workers::Integer=0, tile::Integer=0)
    named = Device[host(); devices]
    options = CFlowOptions(pointer(named), length(named), device_memory, workers, 0)
    make() = GC.@preserve named @produced ferry_flow_create(options::Ref{CFlowOptions})::Address
    handle = owned(make, flow -> @checked(ferry_flow_destroy(flow::Address)); works=true)
    @checked ferry_set_tile(handle::Address, tile::Int64)
    return Flow(handle, filter(!=(host()), named), Dict(), ReentrantLock())
end

function Flow(use::Function; options...)
    flow = Flow(; options...)
    result = try
        use(flow)
    catch
        give_arrays_back(() -> free_or_warn(flow.handle), flow)
        rethrow()
    end
    close(flow)
    return result
end

function refuse_within_tasks()::Nothing
    in_callback() && throw(ArgumentError("the body of a task cannot use a flow"))
    return nothing
end

function give_arrays_back(wait::Function, flow::Flow)::Nothing
    refuse_within_tasks()
    @lock flow.lock try
        wait()
    finally
        foreach(free!, values(flow.adopted))
        empty!(flow.adopted)
    end
end

"Waits for all tasks, and throws for the first that failed. Julia arrays are then current, and the program's again."
Base.wait(flow::Flow)::Nothing = give_arrays_back(() -> @checked(ferry_flow_wait(flow.handle::Address)), flow)
Base.close(flow::Flow)::Nothing = give_arrays_back(() -> free!(flow.handle), flow)
free!(flow::Flow)::Nothing = close(flow)

"Waits for all tasks, and leaves the data on the devices."
wait_for_tasks(flow::Flow)::Nothing = @checked ferry_flow_wait_for_tasks(flow.handle::Address)

"""
    Data{T}(undef, flow, dims...; name)
    adopt(flow, array; name)

All or a block of an array that the flow has made, or of a Julia array. `view` gives a block of it.
"""
struct Data{T,N}
    flow::Flow
    whole::Union{Array{T},Handle}
    part::SubArray{Nothing,N}
    name::String

    function Data{T}(flow::Flow, whole::Union{Array{T},Handle}, part::SubArray{Nothing,N}, name::String) where {T,N}
        parent(part) isa Shape && N > 0 && all(i -> i isa Union{Int,AbstractUnitRange}, parentindices(part)) ||
            throw(ArgumentError("a task takes a block of an array, with a number or a unit range for each dimension"))
        return new{T,N}(flow, whole, part, name)
    end
end

all_of(dims::Dims)::SubArray = view(Shape(dims), map(n -> 1:n, dims)...)
destroy_data(data::Address)::Nothing = @native ferry_data_destroy(data::Address)::Cvoid

function Data{T}(::UndefInitializer, flow::Flow, dims::Integer...; name::AbstractString="data") where {T}
    shape = CView(Ptr{T}(0), dims, dims)
    make() = @produced ferry_data_create(flow.handle::Address, name::Cstring, shape::Ref{CView}, 1::Cint)::Address
    return Data{T}(flow, owned(make, destroy_data), all_of(map(Int, dims)), String(name))
end

const Block{T,N} = Union{Array{T,N},SubArray{T,N,<:Array}}

function adopt(flow::Flow, block::Block{T}; name::AbstractString=summary(parent(block))) where {T}
    return view(Data{T}(flow, parent(block), all_of(size(parent(block))), String(name)), parentindices(block)...)
end

function adopt(flow::Flow, data::Data)::Data
    data.flow === flow || throw(ArgumentError("\"$(data.name)\" belongs to another flow"))
    return data
end

Base.view(data::Data{T}, indices...) where {T} = Data{T}(data.flow, data.whole, view(data.part, indices...), data.name)
Base.size(data::Data, d::Integer...) = size(data.part, d...)
Base.length(data::Data)::Int = length(data.part)
Base.lastindex(data::Data, d::Integer...)::Int = lastindex(data.part, d...)
Base.ndims(data::Data)::Int = ndims(data.part)
Base.eltype(::Type{<:Data{T}}) where {T} = T
Base.show(io::IO, data::Data)::Nothing = print(io, join(size(data), '×'), ' ', typeof(data), " \"", data.name, '"')
free!(data::Data)::Nothing = data.whole isa Handle ? free!(data.whole) : nothing

function handle_of_whole(data::Data)::Handle
    data.whole isa Handle && return data.whole
    flow, array = data.flow, data.whole
    return get!(flow.adopted, (pointer(array), eltype(array), size(array))) do
        memory, address = CView(array), Base.unsafe_convert(Address, flow.handle)
        make() = @produced ferry_data_adopt(address::Address, data.name::Cstring, memory::Ref{CView}, releaser()::Address,
                                       context_for(memory_of(array))::Address)::Address
        owned(make, destroy_data)
    end
end

"Calls `use` with the library's slice for each of the blocks."
function with_slices(use::Function, flow::Flow, blocks::Data...)
    refuse_within_tasks()
    slices = Address[]
    @lock flow.lock try
        for each in blocks
            whole, box = handle_of_whole(adopt(flow, each)), CBox(parentindices(each.part))
            push!(slices, @produced ferry_data_slice(whole::Address, box::Ref{CBox})::Address)
        end
        return use(slices...)
    finally
        foreach(destroy_data, slices)
    end
end

"A copy of the block. It waits only for the tasks that write it."
function Base.Array(data::Data{T,N})::Array{T,N} where {T,N}
    copy = Array{T}(undef, map(length, parentindices(data.part)))
    GC.@preserve copy with_slices(data.flow, data) do slice
        @checked ferry_fetch(data.flow.handle::Address, slice::Address, CView(copy)::Ref{CView})
    end
    return reshape(copy, size(data))
end
