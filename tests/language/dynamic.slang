// Interface-typed values that the host makes, and types that only a value can tell.
RWStructuredBuffer<int> o;
uniform int one;
[anyValueSize(8)]
interface IShape { int area(); }
struct Square : IShape { int side; int area() { return side * side; } }
struct Box : IShape { int width, height; int area() { return width * height; } }
//! bind o=zeros:4
//! bind one=1

//! case in_a_buffer
//! conformance Square:IShape=5
//! conformance Box:IShape=2
//! bind shapes=[0,0,2,0,3,4, 0,0,5,0,6,0, 0,0,0,0,0,0]
//! expect o=[12, 36, 1]
//! expect shapes=[0,0,2,0,3,4, 0,0,5,0,6,0, 0,0,2,0,7,1]
RWStructuredBuffer<IShape> shapes;
[numthreads(1, 1, 1)] void main()
{
    o[0] = shapes[0].area();
    o[1] = shapes[1].area();
    o[2] = shapes[1] is Square ? 1 : 0;
    shapes[2] = Box(7, one);
}

//! case in_a_constant_buffer
//! conformance Square:IShape
//! conformance Box:IShape
//! bind shape=[0,0,1,0,3,5]
//! bind after=9
//! expect o=[15, 9]
cbuffer Settings { IShape shape; int after; }
[numthreads(1, 1, 1)] void main() { o[0] = shape.area(); o[1] = after; }

//! case made_from_an_id_and_bytes
//! conformance Square:IShape=10
//! conformance Box:IShape=11
//! expect o=[9, 21, 0]
[numthreads(1, 1, 1)] void main()
{
    for (int i = 0; i < 2; ++i)
        o[i] = createDynamicObject<IShape>(9 + one + i, int2(3, 7)).area();
    o[2] = createDynamicObject<IShape>(10).area();
}

//! case with_no_type_named
//! error * name each with -conformance TYPE:IShape=ID
StructuredBuffer<IShape> shapes;
[numthreads(1, 1, 1)] void main() { o[0] = shapes[0].area(); }

//! case static_methods_of_an_associated_type
//! expect o=[25, 10]
interface IMaker<T> { static T make(int size); }
interface IFamily
{
    associatedtype Shape : IShape;
    associatedtype Maker : IMaker<Shape>;
}
struct SquareMaker : IMaker<Square> { static Square make(int size) { return { size }; } }
struct BoxMaker : IMaker<Box> { static Box make(int size) { return { size, 2 }; } }
struct Squares : IFamily { typealias Shape = Square; typealias Maker = SquareMaker; }
struct Boxes : IFamily { typealias Shape = Box; typealias Maker = BoxMaker; }
IFamily pick(int which) { if (which == 1) return Squares(); return Boxes(); }
[numthreads(1, 1, 1)] void main()
{
    for (int i = 0; i < 2; ++i)
    {
        let family = pick(one + i);
        family.Shape shape = family.Maker::make(5);
        o[i] = shape.area();
    }
}

//! case in_a_raw_buffer_and_inside_another
//! conformance Twice:IOuter=1
//! conformance Square:IShape=5
//! conformance Box:IShape=2
//! bind raw=[0,0,1,0, 0,0,2,0,3,4]
//! expect o=[24]
interface IOuter { int total(); }
struct Twice : IOuter { IShape shape; int total() { return 2 * shape.area(); } }
ByteAddressBuffer raw;
[numthreads(1, 1, 1)] void main() { o[0] = raw.Load<IOuter>(0).total(); }
