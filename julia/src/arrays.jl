# Typed arrays in a device's memory.

"""
    DeviceArray(device, array; pitched=false)
    DeviceArray{T}(undef, device, dims...; pitched=false)

A column-major array of up to four dimensions on a device. The columns of a pitched one start at multiples of 256 bytes.
It is no `AbstractArray`, since its elements are reached only by copies and kernels.
"""
struct DeviceArray{T,N}
    owner::Handle
    device::Device
    first::Ptr{T}
    dims::Dims{N}
    strides::Dims{N}
end

function allocate(on::Device, bytes::Int)::Handle
    make() = @produced ferry_buffer_create(on.address::Address, bytes::Csize_t, 0::Cint)::Address
    destroy(buffer) = @native ferry_buffer_destroy(buffer::Address)::Cvoid
    try
        return owned(make, destroy)
    catch failure
        failure isa FerryError && failure.status == out_of_memory || rethrow()
        GC.gc()  # which does not know what device memory its garbage holds
        return owned(make, destroy)
    end
end

function DeviceArray{T}(::UndefInitializer, on::Device, dims::Dims{N}; pitched::Bool=false) where {T,N}
    1 <= N <= 4 && all(>=(0), dims) || throw(ArgumentError("a device array cannot have the size $dims"))
    bytes = Int(CView(Ptr{T}(0), dims, dims).element_size)
    step = pitched ? 256 ÷ gcd(256, bytes) : 1
    padded = (cld(dims[1], step) * step, Base.tail(dims)...)
    memory = allocate(on, foldl(Base.checked_mul, padded; init=bytes))
    first = @produced ferry_buffer_data(memory::Address)::Address
    return DeviceArray{T,N}(memory, on, first, dims, Base.size_to_strides(1, padded...))
end

function DeviceArray{T}(::UndefInitializer, on::Device, dims::Integer...; options...) where {T}
    return DeviceArray{T}(undef, on, map(Int, dims); options...)
end

function DeviceArray(on::Device, from::AbstractArray{T}; options...) where {T}
    return copyto!(DeviceArray{T}(undef, on, size(from); options...), from isa StridedArray ? from : Array(from))
end

Base.size(array::DeviceArray)::Dims = array.dims
Base.size(array::DeviceArray{T,N}, d::Integer) where {T,N} = d <= N ? array.dims[d] : 1
Base.length(array::DeviceArray)::Int = prod(array.dims)
Base.lastindex(array::DeviceArray, d::Integer)::Int = size(array, d)
Base.lastindex(array::DeviceArray)::Int = length(array)
Base.strides(array::DeviceArray)::Dims = array.strides
Base.ndims(::DeviceArray{T,N}) where {T,N} = N
Base.eltype(::Type{<:DeviceArray{T}}) where {T} = T
Base.similar(array::DeviceArray{T}) where {T} = DeviceArray{T}(undef, array.device, size(array))
Base.Array(array::DeviceArray{T,N}) where {T,N} = copyto!(Array{T,N}(undef, size(array)), array)
Base.show(io::IO, array::DeviceArray)::Nothing = print(io, join(size(array), '×'), ' ', typeof(array), " on ", array.device)
device(array::DeviceArray)::Device = array.device
free!(array::DeviceArray)::Nothing = free!(array.owner)

"An array without elements. Its views check and combine indices for those that have some elsewhere."
struct Shape{N} <: AbstractArray{Nothing,N}
    dims::Dims{N}
end
Base.size(shape::Shape)::Dims = shape.dims

function Base.view(array::DeviceArray{T,N}, given::Vararg{Union{Integer,OrdinalRange,Colon},N}) where {T,N}
    indices = parentindices(view(Shape(size(array)), given...))
    kept = filter(d -> !(indices[d] isa Integer), ntuple(identity, N))
    offset = sum(map((index, stride) -> (first(index) - 1) * stride, indices, array.strides))
    return DeviceArray(array.owner, array.device, array.first + offset * Base.aligned_sizeof(T),
                       map(d -> length(indices[d]), kept), map(d -> step(indices[d]) * array.strides[d], kept))
end

function CView(array::DeviceArray)::CView
    Base.unsafe_convert(Address, array.owner)
    return CView(array.first, array.dims, array.strides)
end
CView(array::StridedArray)::CView = CView(pointer(array), size(array), strides(array))

const AnyArray{T} = Union{DeviceArray{T},StridedArray{T}}

"A vector's memory stays with it only until it is resized."
memory_of(array::StridedArray{T}) where {T} = (array, Base.cconvert(Ptr{T}, array))

function copy_now!(to::AnyArray, from::AnyArray)::AnyArray
    GC.@preserve to from @checked ferry_deep_copy(CView(to)::Ref{CView}, CView(from)::Ref{CView})
    return to
end

Base.copyto!(to::DeviceArray{T}, from::AnyArray{T}) where {T} = copy_now!(to, from)::typeof(to)
Base.copyto!(to::StridedArray{T}, from::DeviceArray{T}) where {T} = copy_now!(to, from)::typeof(to)

"In the queue's order. Julia arrays are kept alive until then."
function Base.copyto!(queue::Queue, to::AnyArray{T}, from::AnyArray{T}) where {T}
    GC.@preserve to from begin
        @checked ferry_copy(queue.handle::Address, CView(to)::Ref{CView}, CView(from)::Ref{CView})
        on_host = filter(each -> each isa StridedArray, (to, from))
        isempty(on_host) || keep_for(queue, map(memory_of, on_host))
    end
    return to
end

function Base.fill!(to::DeviceArray{T}, value::Any) where {T}
    GC.@preserve to @checked ferry_deep_fill(CView(to)::Ref{CView}, Ref{T}(value)::Ptr{Cvoid})
    return to
end

function Base.fill!(queue::Queue, to::DeviceArray{T}, value::Any) where {T}
    GC.@preserve to @checked ferry_fill(queue.handle::Address, CView(to)::Ref{CView}, Ref{T}(value)::Ptr{Cvoid})
    return to
end
